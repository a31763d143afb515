"""What the commands say of a lock, in plain words."""

from collections.abc import Iterator

from retold.registration.records import Registration

DEPOSIT = (
    "This digest is a fingerprint of the plan: any change to the plan would give another. To prove "
    "when the plan existed, paste it into a public record that is dated, such as a registration on "
    "OSF or AsPredicted"
)


def departure_lines(registration: Registration) -> Iterator[str]:
    for test in registration.made_exploratory:
        departure = registration.departures.get(test.rpartition("/")[0])
        yield f"  {test}, because {' and '.join(departure.causes)}" if departure else f"  {test}"


def departures_said(registration: Registration | None) -> list[str]:
    """For a study that may not have been run since it changed."""
    lines = list(departure_lines(registration)) if registration else []
    opening = "These are exploratory, unless their result proves to be the registered one:"
    closing = "The registered results will stand beside them, where the data can give them."
    return [opening, *lines, closing] if lines else []
