package strew.keyservice.wire;

import static strew.keyservice.RefusedException.Reason.MISMATCH;

import com.google.common.base.Throwables;
import com.google.common.hash.HashCode;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509KeyManager;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;
import strew.keyservice.RefusedException;

/// TLS 1.3 in which both sides prove a key, and nothing else counts: no authority, host name or date.
public final class Tls {
    private final SSLSocketFactory sockets;
    private final boolean client;

    private Tls(Identity own, @Nullable HashCode serverPin) {
        try {
            SSLContext context = SSLContext.getInstance("TLSv1.3");
            context.init(new KeyManager[] {new OwnKey(own)}, new TrustManager[] {new Pinning(serverPin)}, null);
            context.getServerSessionContext().setSessionCacheSize(64);
            this.sockets = context.getSocketFactory();
            this.client = serverPin != null;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This JVM lacks TLS 1.3.", e);
        }
    }

    /// Accepts any client key. The caller checks it afterwards, so that a refusal is a readable message and not a TLS
    /// alert.
    public static Tls forServer(Identity own) {
        return new Tls(own, null);
    }

    public static Tls forGateway(Identity own, HashCode serverPin) {
        return new Tls(own, serverPin);
    }

    public SSLSocket shakeHands(Socket socket) throws IOException {
        var secured = (SSLSocket)
                sockets.createSocket(socket, socket.getInetAddress().getHostAddress(), socket.getPort(), true);
        secured.setUseClientMode(client);
        secured.setNeedClientAuth(true);
        secured.setEnabledProtocols(new String[] {"TLSv1.3"});
        try {
            secured.startHandshake();
            return secured;
        } catch (SSLException e) {
            if (Throwables.getRootCause(e) instanceof WrongPinException) {
                throw new RefusedException(
                        MISMATCH,
                        "The server is neither the key server that made this enrolment nor a copy of it: "
                                + "check the address and the enrolment file.");
            }
            throw e;
        }
    }

    private static final class WrongPinException extends CertificateException {}

    private record Pinning(@Nullable HashCode serverPin) implements X509TrustManager {
        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type) {}

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type) throws CertificateException {
            if (!Identity.pin(chain[0]).equals(serverPin)) {
                throw new WrongPinException();
            }
        }

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }

    private record OwnKey(Identity identity) implements X509KeyManager {
        private static final String ALIAS = "own";

        @Override
        public String[] getClientAliases(String type, Principal[] issuers) {
            return new String[] {ALIAS};
        }

        @Override
        public String[] getServerAliases(String type, Principal[] issuers) {
            return new String[] {ALIAS};
        }

        @Override
        public String chooseClientAlias(String[] types, Principal[] issuers, Socket socket) {
            return ALIAS;
        }

        @Override
        public String chooseServerAlias(String type, Principal[] issuers, Socket socket) {
            return ALIAS;
        }

        @Override
        public X509Certificate[] getCertificateChain(String alias) {
            return new X509Certificate[] {identity.certificate()};
        }

        @Override
        public PrivateKey getPrivateKey(String alias) {
            return identity.privateKey();
        }
    }
}
