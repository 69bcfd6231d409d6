from tests.connecting import _plain_and_brisk, connect, receiver  # noqa: F401
