package strew.testbed;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/// Puts TLS in front of a port on loopback, with a private authority's certificate for 127.0.0.1.
public final class TlsFront implements AutoCloseable {
    private final ServerSocket listener;

    public TlsFront(int target, PrivateCa authority) throws IOException, GeneralSecurityException {
        char[] password = PrivateCa.PASSWORD.toCharArray();
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(KeyStore.getInstance(authority.serverKeyStore().toFile(), password), password);
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(keys.getKeyManagers(), null, null);
        listener = tls.getServerSocketFactory().createServerSocket(0, 50, InetAddress.ofLiteral("127.0.0.1"));
        LoopbackProxy.acceptAll(listener, client -> LoopbackProxy.relay(client, target, ""));
    }

    public int port() {
        return listener.getLocalPort();
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
