"""The way to a server: through which proxy, and trusting which certificates. Both follow `requests`."""

import os
import ssl
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import getproxies

from arena_client.errors import ClientError

CA_VARIABLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")


def proxy_for(server: str) -> str | None:
    """The proxy's URL, which may hold a password."""
    # Not aiohttp's `trust_env`, which passes over ALL_PROXY and networks in NO_PROXY, and sends .netrc.
    if not getproxies():
        return None
    from requests.utils import get_environ_proxies, select_proxy  # It is slow to import.

    if not (proxy := select_proxy(server, get_environ_proxies(server))):
        return None
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    try:
        parts = urlsplit(proxy)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return proxy
    except ValueError:
        pass
    raise ClientError(
        f"The proxy that is set for {server} is not an address such as http://proxy:3128, and SOCKS is not"
        " supported. Change HTTP_PROXY, HTTPS_PROXY or ALL_PROXY, or name the server in NO_PROXY."
    )


def without_password(proxy: str) -> str:
    parts = urlsplit(proxy)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


def tls_context() -> ssl.SSLContext:
    """Trusts only what a variable names, or else certifi's authorities and the system's."""
    for variable in CA_VARIABLES:
        if bundle := os.environ.get(variable):
            try:
                if Path(bundle).is_dir():
                    return ssl.create_default_context(capath=bundle)
                return ssl.create_default_context(cafile=bundle)
            except OSError:
                raise ClientError(
                    f"Cannot read certificates from {bundle}, which {variable} names."
                ) from None
    import certifi

    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())  # python.org's Python for macOS comes with none.
    return context
