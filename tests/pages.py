"""Finds the widgets whose keys change each time that they are used."""

from dashboard.components.actions import key_for


def action(app, name, *on):
    """The button of the action with that name, and if there are several, the one `on` that object."""
    start = key_for(f"action-{name}", *on) if on else f"action-{name}-"
    (button,) = (each for each in app.button if (each.key or "").startswith(start))
    return button


def box(app, name):
    """The text box for a note or a reason."""
    boxes = [*app.text_area, *app.text_input]
    (found,) = (each for each in boxes if (each.key or "").startswith(f"unsaved-{name}-"))
    return found
