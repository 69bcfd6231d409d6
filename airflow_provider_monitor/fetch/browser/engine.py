"""One running Chromium, and the windows that it keeps for reuse."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TYPE_CHECKING

from playwright.async_api import Error, async_playwright

from airflow_provider_monitor.fetch.browser import window as in_page
from airflow_provider_monitor.fetch.browser.window import Window
from airflow_provider_monitor.fetch.chromium import find_chromium
from airflow_provider_monitor.model.errors import FetchError

if TYPE_CHECKING:
    from playwright.async_api import BrowserContext, ViewportSize

    from airflow_provider_monitor.config.fetching import Fetch
    from airflow_provider_monitor.fetch.credentials import Credentials

_VIEWPORT: ViewportSize = {"width": 1366, "height": 900}
_SECONDS_TO_ANSWER = 15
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
    # Only the proxy resolves names, so Chromium's own calls home and DNS prefetches lead nowhere.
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


class Engine:
    def __init__(self, context: BrowserContext, credentials: Credentials, resources: AsyncExitStack) -> None:
        self._credentials = credentials
        self._context = context
        self._resources = resources
        self._idle: list[Window] = []
        self._answers = True

    @classmethod
    async def start(cls, fetch: Fetch, proxy_url: str, credentials: Credentials) -> Engine:
        """Playwright's driver ends Chromium when its pipe to us closes, so even a kill leaves nothing."""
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
                await context.add_init_script(in_page.script(fetch.consent))
                await _log_in(context, credentials)
            except Error as error:
                raise FetchError(f"Chromium did not start: {error.message}") from None
            return cls(context, credentials, resources.pop_all())

    @property
    def is_running(self) -> bool:
        return self._answers and self._context.browser is not None and self._context.browser.is_connected()

    @asynccontextmanager
    async def window(self) -> AsyncIterator[Window]:
        """A blank window. After a failure it may be hung, so it is closed and not used again."""
        window = self._idle.pop() if self._idle else await self._new_window()
        is_reusable = False
        try:
            yield window
            is_reusable = await window.clear()
        finally:
            if is_reusable:
                self._idle.append(window)
            else:
                await window.close()
                await self._check_pulse()

    async def stop(self) -> None:
        await self._resources.aclose()

    async def _new_window(self) -> Window:
        try:
            return await asyncio.wait_for(Window.open(self._context, self._credentials), _SECONDS_TO_ANSWER)
        except Exception:  # Playwright reports the death of its driver with a bare Exception
            self._answers = False
            raise FetchError("Chromium has crashed or hangs: it opened no tab") from None

    async def _check_pulse(self) -> None:
        """A browser that hangs, or whose driver has died, still counts as connected."""
        try:
            await asyncio.wait_for(self._context.cookies(), _SECONDS_TO_ANSWER)
        except Exception:
            self._answers = False


async def _log_in(context: BrowserContext, credentials: Credentials) -> None:
    """A cookie that is set for a URL goes to that one host, and `httpOnly` keeps it from a page's scripts."""
    for login in credentials.logins:
        for name, value in login.cookies.items():
            await context.add_cookies([{"name": name, "value": value, "url": login.origin, "httpOnly": True}])
