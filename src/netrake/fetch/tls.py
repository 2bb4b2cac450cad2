"""Which certificates a run's connections trust."""

import ssl

from netrake.errors import UsageError
from netrake.fetch.exchange import Connection


def tls_of(connection: Connection) -> ssl.SSLContext | None:
    """None for the system's issuers alone, for which every client has its own default."""
    if connection.insecure:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        return context
    if not connection.ca_file:
        return None
    context = ssl.create_default_context()
    try:
        context.load_verify_locations(
            None if connection.certificates else connection.ca_file, None, connection.certificates
        )
    except OSError as error:
        raise UsageError(f"cannot read certificates from {connection.ca_file}: give --ca-file a PEM file") from error
    return context
