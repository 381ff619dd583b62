"""The topology as `sparse` wants it: the only file in its folder, and named as it runs on Storm."""

from plystorm.settings import Settings
from plystorm.topologies.search import build_topology

SearchTopology = build_topology(Settings.for_client())
