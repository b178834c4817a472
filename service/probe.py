"""`python -m slgpn.service.probe` exits 0 if a diagnosis would work: the container's check."""

import os
import ssl
import sys
from http.client import HTTPConnection, HTTPSConnection

TIMEOUT_S = 5


def main() -> None:
    port = int(os.environ.get("SLGPN_PORT") or 8000)
    connection = HTTPConnection("127.0.0.1", port, timeout=TIMEOUT_S)
    if os.environ.get("SLGPN_TLS_CERTIFICATE"):
        # The certificate names the public host, and nothing secret is sent.
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        connection = HTTPSConnection("127.0.0.1", port, timeout=TIMEOUT_S, context=context)
    try:
        connection.request("GET", "/health")
        response = connection.getresponse()
    except OSError as error:
        sys.exit(f"No answer on port {port}: {error}")
    print(response.read().decode())
    sys.exit(response.status != 200)


if __name__ == "__main__":
    main()
