"""What tells one deployment of the topology from the next. Importing this needs no streamparse."""

from importlib.metadata import version

VERSION = version("plystorm")
DEPLOYMENT = f"plystorm.deployment.{VERSION}"
"""The key of the deployment's id in the topology's configuration.

A host of another version does not find its own key there, and so ends before it takes any work.
"""

SETTINGS_FILE = "settings.json"
"""In the topology's jar. Storm logs and shows its configuration, and settings hold passwords."""
SETTINGS = "plystorm.settings"
"""The key of the settings in that configuration, for `sparse`, which builds a jar of its own."""

SLOTS_COMPONENT = "search"


def presence_channel(deployment: str) -> str:
    """A Redis channel that carries nothing. It has a listener once the deployment takes work."""
    return f"plystorm:deployment:{deployment}"
