#include "prometheus/tls.hpp"

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

#include <openssl/err.h>
#include <openssl/x509v3.h>

namespace ts::prometheus {

TlsContext make_tls_context(const std::string& ca_file) {
    // The node's openssl.cnf can name modules, which a static binary cannot load.
    OPENSSL_init_ssl(OPENSSL_INIT_NO_LOAD_CONFIG, nullptr);
    TlsContext context(SSL_CTX_new(TLS_client_method()));
    if (!context)
        throw Error(ExitStatus::failed, "cannot set up TLS");
    SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
    // An answer that is cut off is noticed anyway, because it is not valid JSON.
    SSL_CTX_set_options(context.get(), SSL_OP_IGNORE_UNEXPECTED_EOF);
    SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
    // As with curl, the server's own certificate or an intermediate one may be the trusted one.
    X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context.get()), X509_V_FLAG_PARTIAL_CHAIN);
    if (ca_file.empty()) {
        // The default paths are Debian's, and those of SSL_CERT_FILE and SSL_CERT_DIR.
        SSL_CTX_set_default_verify_paths(context.get());
        for (const char* bundle : {"/etc/ssl/certs/ca-certificates.crt",
                                   "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem"})
            SSL_CTX_load_verify_file(context.get(), bundle);
    } else if (SSL_CTX_load_verify_file(context.get(), ca_file.c_str()) != 1) {
        throw Error(
            ExitStatus::usage,
            read_file(ca_file, 1)
                ? format("--ca-file: {} has no certificate in the PEM format", quote(ca_file))
                : with_reason("--ca-file: cannot read " + quote(ca_file), errno));
    }
    ERR_clear_error();
    return context;
}

SSL* new_tls_session(const TlsContext& context, const std::string& host) {
    SSL* session = SSL_new(context.get());
    if (session == nullptr)
        throw Error(ExitStatus::failed, "cannot set up TLS");
    if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session), host.c_str()) == 1)
        return session;
    const std::string name = host.substr(0, host.find_last_not_of('.') + 1);
    if (SSL_set1_host(session, name.c_str()) != 1 ||
        SSL_set_tlsext_host_name(session, name.c_str()) != 1) {
        SSL_free(session);
        throw Error(ExitStatus::usage, format("TLS does not allow the host name {}", quote(host)));
    }
    return session;
}

void check_tls_session(const SSL* session, unsigned long error, const std::string& url) {
    if (const long result = SSL_get_verify_result(session); result != X509_V_OK) {
        const bool is_name =
            result == X509_V_ERR_HOSTNAME_MISMATCH || result == X509_V_ERR_IP_ADDRESS_MISMATCH;
        throw Error(ExitStatus::failed,
                    format("the certificate of {} is not trusted: {}", url,
                           X509_verify_cert_error_string(result)),
                    is_name ? "Use the host name that the certificate was made for."
                            : "Name the certificate of its authority with --ca-file.");
    }
    const int reason = ERR_GET_REASON(error);
    if (const char* text = ERR_reason_error_string(error);
        ERR_GET_LIB(error) == ERR_LIB_SSL && text != nullptr &&
        reason != SSL_R_UNEXPECTED_EOF_WHILE_READING)
        throw Error(ExitStatus::failed, format("TLS failed with {}: {}", url, text),
                    reason == SSL_R_WRONG_VERSION_NUMBER ? "The server may speak plain HTTP." : "");
}

} // namespace ts::prometheus
