"""Telling a watching service that the monitor is alive."""

from monitor import config
from monitor.deliver import web


def beat(settings: config.Heartbeat) -> None:
    web.call("heartbeat", settings.url)
