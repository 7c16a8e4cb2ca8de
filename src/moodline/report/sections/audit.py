"""How far the model can be trusted on these posts."""

from moodline.report.sections.section import Findings, Section


class Audit(Section):
    def findings(self) -> Findings:
        return [("audit", self.said()[:1])]

    def said(self) -> list[str]:
        audit, say = self.summary["audit"], self.say
        if not audit:
            return []
        said = [say("audit.accuracy", count=audit["audited"], **audit)]
        if not audit["corrected"]:
            said[0] += " " + say("audit.too_small")
        said += [
            say(f"audit.{key}", count=audit[key])
            for key in ("skipped", "pending", "unmatched", "disputed")
            if audit[key]
        ]
        if audit["agreement"] is not None:
            alpha = say.number(audit["agreement"], 2)
            said.append(say("audit.agreement", people=audit["people"], alpha=alpha))
        plan = audit["needed"]
        key = "beyond" if plan["more"] is None else "more" if plan["more"] else "enough"
        margin, best = (say.number(round(100 * plan[k], 1)) for k in ("margin", "best_margin"))
        return [*said, say(f"audit.{key}", count=plan["more"], margin=margin, best=best)]
