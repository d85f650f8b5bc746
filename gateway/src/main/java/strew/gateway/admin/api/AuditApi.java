package strew.gateway.admin.api;

/// The audit log.
public final class AuditApi {
    public static final String AUDIT = "/v1/audit";
    public static final String AUDIT_ENTRY = AUDIT + "/{reference}";

    private AuditApi() {}
}
