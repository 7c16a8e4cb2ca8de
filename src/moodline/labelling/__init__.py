"""First labels, review by people, audits, and checks of labelled files."""
