"""What several modules' property tests draw from."""

from hypothesis import strategies as st

SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8)


def json_values(keys, scalars=SCALARS):
    return st.recursive(
        scalars,
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=5),
        max_leaves=12,
    )


JSON = json_values(st.text(max_size=3))


def with_value(whole, place, value):
    """`whole`, with the value put in one of its places, at any depth."""
    places = list(_places_in(whole))
    holder, key = places[place % len(places)]
    holder[key] = value
    return whole


def _places_in(value):
    pairs = value.items() if isinstance(value, dict) else enumerate(value)
    for key, inner in pairs:
        yield value, key
        if isinstance(inner, dict | list):
            yield from _places_in(inner)
