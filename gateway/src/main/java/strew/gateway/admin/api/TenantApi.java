package strew.gateway.admin.api;

/// Tenants and their quotas.
public final class TenantApi {
    public static final String TENANTS = "/v1/tenants";
    public static final String TENANT = TENANTS + "/{tenant}";
    public static final String QUOTA = TENANT + "/quota";

    public record Quota(Long quotaBytes) {
        public Quota {
            Json.require(quotaBytes, "quota_bytes");
        }
    }

    private TenantApi() {}
}
