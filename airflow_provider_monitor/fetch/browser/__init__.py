"""Renders pages in Chromium. It loads Playwright, so import it only when a page is to be rendered."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Self

from playwright.async_api import BrowserContext, Error, ViewportSize, async_playwright

from airflow_provider_monitor.config.fetching import Fetch
from airflow_provider_monitor.fetch.address_guard import AddressGuard
from airflow_provider_monitor.fetch.browser.session import TabSession
from airflow_provider_monitor.fetch.browser.tab import Tab, init_script
from airflow_provider_monitor.fetch.chromium import find_chromium
from airflow_provider_monitor.fetch.credentials import Credentials
from airflow_provider_monitor.fetch.proxy import GuardProxy
from airflow_provider_monitor.model.errors import FetchError, MonitorError, RefusedError, UsageError
from airflow_provider_monitor.model.page import Page, Role
from airflow_provider_monitor.model.urls import resolve

__all__ = ["MAX_TABS", "Browser", "Tab"]

MAX_TABS = 6

_VIEWPORT: ViewportSize = {"width": 1366, "height": 900}
_SECONDS_TO_RESPOND = 15
_DISABLED_FEATURES = (
    # These build a frame for each page, a spare process, and an address bar that nobody sees.
    "RenderDocument,SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup,"
    # Chromium takes only the last such list, so ours repeats what matters of Playwright's.
    "AimEnabled,AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync,"
    "DestroyProfileOnBrowserClose,HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,LensOverlay,MediaRouter,"
    "NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch,"
    "ThirdPartyStoragePartitioning,Translate"
)
_SWITCHES = (
    # Only the proxy resolves names, so Chromium's own requests and DNS prefetches go nowhere.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    # WebRTC would send UDP past the proxy. The full browser reads one switch, the headless shell the other.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--blink-settings=imagesEnabled=false",
    "--disable-remote-fonts",
    "--autoplay-policy=user-gesture-required",
    "--disable-gpu",
    f"--disable-features={_DISABLED_FEATURES}",
)


class Browser:
    """Opens tabs. Chromium starts on first use, and again after a crash. The caller does the throttling."""

    def __init__(self, fetch: Fetch, guard: AddressGuard, credentials: Credentials) -> None:
        self._fetch = fetch
        self._credentials = credentials
        self._proxy = credentials.relay(guard) or GuardProxy(guard)
        self._free_tabs = asyncio.Semaphore(MAX_TABS)
        self._launch: asyncio.Task[_Chromium] | None = None

    async def aclose(self) -> None:
        launch, self._launch = self._launch, None
        try:
            await asyncio.shield(_stop(launch))
        finally:
            await self._proxy.close()

    @asynccontextmanager
    async def open(
        self,
        url: str,
        role: Role,
        ready: Callable[[Page], bool],
        wait_for: str | None = None,
        sent: asyncio.Event | None = None,
    ) -> AsyncIterator[Tab]:
        """A tab with the page in it, once `wait_for` has appeared, or else `ready` accepts a snapshot.

        A page that `ready` never accepts is given as it is when it has stopped changing.
        `sent` is set once the page's request has left.
        """
        if resolve(url) is None:
            raise RefusedError(f"`{url}` is not a web address")
        async with self._free_tabs:
            chromium = await self._chromium()
            async with chromium.session() as session:
                tab = Tab(session, self._fetch.timeout, self._proxy.failures)
                await tab.load(url, role, ready, wait_for, sent or asyncio.Event())
                yield tab

    async def _chromium(self) -> "_Chromium":
        if self._launch is None or _has_ended(self._launch):
            self._launch = asyncio.create_task(self._start(self._launch))
        # Other tabs wait for the same launch, and one that is cut short would leave processes behind.
        return await asyncio.shield(self._launch)

    async def _start(self, previous: "asyncio.Task[_Chromium] | None") -> "_Chromium":
        await _stop(previous)
        return await _Chromium.start(self._fetch, await self._proxy.start(), self._credentials)


class _Chromium:
    """One running Chromium, and the idle tabs that it keeps for reuse."""

    def __init__(self, context: BrowserContext, credentials: Credentials, resources: AsyncExitStack) -> None:
        self._credentials = credentials
        self._context = context
        self._resources = resources
        self._idle: list[TabSession] = []
        self._responds = True

    @classmethod
    async def start(cls, fetch: Fetch, proxy_url: str, credentials: Credentials) -> Self:
        # Playwright's driver ends Chromium when its pipe to us closes, so even a kill leaves no process.
        async with AsyncExitStack() as resources:
            chromium = (await resources.enter_async_context(async_playwright())).chromium
            try:
                browser = await chromium.launch(
                    executable_path=find_chromium(chromium.executable_path),
                    args=_SWITCHES,
                    ignore_default_args=["--disable-popup-blocking"],
                )
                context = await browser.new_context(
                    proxy={"server": proxy_url, "bypass": "<-loopback>"},  # loopback goes through it too
                    user_agent=fetch.user_agent,
                    viewport=_VIEWPORT,
                    accept_downloads=False,
                    service_workers="block",
                )
                context.set_default_timeout(0)  # each rendering has one deadline of its own
                await context.add_init_script(init_script(fetch.consent))
                await _log_in(context, credentials)
            except Error as error:
                raise FetchError(f"Chromium did not start: {error.message}") from None
            return cls(context, credentials, resources.pop_all())

    @property
    def is_running(self) -> bool:
        return self._responds and self._context.browser is not None and self._context.browser.is_connected()

    @asynccontextmanager
    async def session(self) -> AsyncIterator[TabSession]:
        """A blank tab. After a failure it may be hung, so it is closed and not used again."""
        session = self._idle.pop() if self._idle else await self._new_session()
        is_reusable = False
        try:
            yield session
            is_reusable = await session.clear()
        finally:
            if is_reusable:
                self._idle.append(session)
            else:
                await session.close()
                await self._check_responds()

    async def stop(self) -> None:
        await self._resources.aclose()

    async def _new_session(self) -> TabSession:
        try:
            return await asyncio.wait_for(
                TabSession.open(self._context, self._credentials), _SECONDS_TO_RESPOND
            )
        except Exception:  # Playwright reports the death of its driver with a bare Exception
            self._responds = False
            raise FetchError("Chromium has crashed or hangs: it opened no tab") from None

    async def _check_responds(self) -> None:
        # Playwright still calls a browser connected when it hangs, or when the driver has died.
        try:
            await asyncio.wait_for(self._context.cookies(), _SECONDS_TO_RESPOND)
        except Exception:
            self._responds = False


def _has_ended(launch: asyncio.Task[_Chromium]) -> bool:
    """Whether to launch again. Not if Chromium is missing: each try would start Playwright."""
    if not launch.done() or isinstance(launch.exception(), UsageError):
        return False
    return launch.exception() is not None or not launch.result().is_running


async def _stop(launch: asyncio.Task[_Chromium] | None) -> None:
    if launch is not None:
        with suppress(MonitorError):  # a failed launch has cleaned up after itself
            await (await launch).stop()


async def _log_in(context: BrowserContext, credentials: Credentials) -> None:
    # A cookie that is set for a URL goes to that one host, and `httpOnly` hides it from a page's scripts.
    for login in credentials.logins:
        for name, value in login.cookies.items():
            await context.add_cookies([{"name": name, "value": value, "url": login.origin, "httpOnly": True}])
