"""The desktop HUD."""

from tailtower.cli.serve import Port


def hud(*, port: Port = None, with_parent: bool = False) -> None:
    """Show the agents on a card above all windows, with a tray icon and notifications. Needs the extra `hud`.

    Parameters
    ----------
    port
        Follow the server on this port, and start none.
    with_parent
        End when stdin closes, for a program that starts the HUD with a pipe.
    """
    from tailtower.desktop.launch import launch

    launch(port, with_parent)
