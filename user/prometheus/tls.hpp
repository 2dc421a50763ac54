// These functions set up OpenSSL to check a server's certificate.
#pragma once

#include "base/owned.hpp"

#include <openssl/ssl.h>

#include <string>

namespace ts::prometheus {

using TlsContext = Owned<SSL_CTX, SSL_CTX_free>;

// It trusts the certificates in `ca_file`, or the system's if that is empty.
TlsContext make_tls_context(const std::string& ca_file);

// The caller owns the result.
SSL* new_tls_session(const TlsContext& context, const std::string& host);

// Throws an Error if the session failed because of TLS. `error` is OpenSSL's code, or 0.
void check_tls_session(const SSL* session, unsigned long error, const std::string& url);

} // namespace ts::prometheus
