import asyncio

import pytest
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Mount

from handcue.inspector.server import GUARDS


def reaches_the_app(kind, **headers):
    reached = []

    async def inner(scope, receive, send):
        reached.append(True)
        await Response()(scope, receive, send)

    async def ignore(message=None):
        pass

    app = Starlette(routes=[Mount("", inner)], middleware=GUARDS)
    raw = [(name.encode(), value.encode()) for name, value in headers.items()]
    asyncio.run(app({"type": kind, "path": "/", "headers": raw}, ignore, ignore))
    return bool(reached)


@pytest.mark.parametrize("kind", ["http", "websocket"])
def test_only_loopback_names_and_the_own_origin_get_through(kind):
    assert reaches_the_app(kind, host="127.0.0.1:8501")
    assert reaches_the_app(kind, host="localhost:8501", origin="http://localhost:8501")
    assert not reaches_the_app(kind, host="other.test:8501", origin="http://other.test:8501")
    assert not reaches_the_app(kind, host="localhost:8501", origin="http://other.test")
    assert not reaches_the_app(kind, host="localhost:8501", origin="http://localhost:3000")
