"""What the commands say of a lock, in plain words."""

from retold.registration.records import Registration

DEPOSIT = (
    "This digest is a fingerprint of the plan: any change to the plan would give another. To prove "
    "when the plan existed, paste it into a public record that is dated, such as a registration on "
    "OSF or AsPredicted"
)


def exploratory_tests(registration: Registration | None) -> tuple[str, ...]:
    """Each test that a change after the data touched, with the reason."""
    lines = []
    for test in registration.made_exploratory if registration else ():
        departure = registration and registration.departures.get(test.rpartition("/")[0])
        lines.append(f"{test}, because {' and '.join(departure.causes)}" if departure else test)
    return tuple(lines)


def departures_said(tests: tuple[str, ...]) -> list[str]:
    """For a study that may not have been run since it changed."""
    opening = "These are exploratory, unless their result proves to be the registered one:"
    closing = "The registered results will stand beside them, where the data can give them."
    return [opening, *(f"  {it}" for it in tests), closing] if tests else []
