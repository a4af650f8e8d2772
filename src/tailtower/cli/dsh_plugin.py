"""The command `dsh-plugin`."""

from cyclopts import App

app = App(name="dsh-plugin", help="Show the status line in dsh's own session header.")


@app.command
def install(*, profile: str = "web") -> None:
    """Add the plugin to a profile in DSH_HOME, or renew it after an upgrade.

    Parameters
    ----------
    profile
        The dsh profile that serves the page.
    """
    from tailtower.dsh_plugin.profile import Profile

    chosen = Profile(profile)
    chosen.install()
    print(f"The plugin is in {chosen.folder}. Restart dsh to load it.")
    print("It needs a running tailtower. To start one with dsh: tailtower config set pill.start_server true")


@app.command
def remove(*, profile: str = "web") -> None:
    """Take the plugin out of a profile.

    Parameters
    ----------
    profile
        The dsh profile that serves the page.
    """
    from tailtower.dsh_plugin.profile import Profile

    chosen = Profile(profile)
    print(f"The plugin {'is out of' if chosen.remove() else 'was not in'} {chosen.folder}.")


@app.command(show=False)
def feed(*, start: bool = False) -> None:
    """What the plugin runs. `--start` first starts what the table `pill` asks for."""
    from tailtower.dsh_plugin.feed import run_feed

    run_feed(start)
