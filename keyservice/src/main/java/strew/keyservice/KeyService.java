package strew.keyservice;

/// The holder of a deduplication secret, as its host sees it: opaque messages in and out. Safe for many threads.
public interface KeyService extends AutoCloseable {
    /// Answers one message from a gateway that the host has authenticated.
    byte[] answer(String gateway, byte[] message) throws RefusedException;

    /// Makes whatever a gateway has learnt so far useless for further keys. Other gateways recover automatically.
    void revoke(String gateway);

    /// What runs and what protects it, for logs and status.
    String describe();

    @Override
    void close();
}
