"""The one exception that interfaces show to people as a plain message."""


class HandcueError(Exception):
    """Bad input or a missing prerequisite. The message names the cause and, if any, the fix."""
