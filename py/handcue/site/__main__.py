"""`python -m handcue.site` brings the checkout's networks and site up to date."""

import sys

from handcue.errors import HandcueError
from handcue.site.build import build_site

if __name__ == "__main__":
    try:
        build_site()
    except HandcueError as error:
        sys.exit(str(error))
