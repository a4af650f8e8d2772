"""Whether tailtower will be there after the next login."""

from tailtower.autostart.service import left_out_notes, status
from tailtower.doctor.findings import Finding, Section, ok


def check_service() -> Section:
    try:
        found = status()
    except OSError as error:
        return Section("Service", [Finding("warning", str(error), "Mend the file's permissions.")])
    if found.state == "foreign":
        return Section("Service", [ok(f"Not installed: {found.summary}")])
    if not found.installed:
        return Section("Service", [ok("Not installed. `tailtower service install` starts tailtower at login")])
    if found.problem or found.state == "stopped":
        text = ": ".join(filter(None, (found.summary, found.problem)))
        first = Finding("problem", f"It is {text}", "See `tailtower service log`, then `tailtower service install`.")
    else:
        first = ok(f"It is {found.summary}")
    off = Finding("warning", f"{found.unit} will not start at login", "Run `tailtower service install` again.")
    return Section("Service", [first, *([] if found.enabled else [off]), *map(ok, left_out_notes(found.left_out))])
