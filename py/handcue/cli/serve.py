"""`handcue serve`"""

import argparse

from handcue.site.build import SITE_DIR, build_site
from handcue.site.server import SiteServer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=8000, help="default 8000; 0 takes a free one")


def run(args: argparse.Namespace) -> int:
    # The port comes first, so that a busy one is reported before a long build.
    with SiteServer(SITE_DIR, args.port) as server:
        build_site()
        print(f"handcue is at {server.url} (Ctrl+C stops it)", flush=True)
        server.serve_forever()
    return 0
