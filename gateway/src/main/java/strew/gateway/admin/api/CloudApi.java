package strew.gateway.admin.api;

/// Clouds and pools.
public final class CloudApi {
    public static final String CLOUDS = "/v1/clouds";
    public static final String CLOUD = CLOUDS + "/{cloud}";
    public static final String RECONNECT = CLOUD + "/reconnect";
    public static final String POOLS = "/v1/pools";
    public static final String POOL = POOLS + "/{pool}";

    private CloudApi() {}
}
