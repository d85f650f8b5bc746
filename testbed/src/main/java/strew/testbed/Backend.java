package strew.testbed;

/// The storage servers that tests can run.
public enum Backend {
    MINIO("minio"),
    SEAWEEDFS("weed"),
    FAKE_GCS("fake-gcs-server"),
    AZURITE("azurite-blob");

    /// The two S3 servers' credentials. The GCS server takes anonymous requests.
    public static final String ACCESS_KEY = "testbed-access";

    public static final String SECRET_KEY = "testbed-secret";
    public static final String REGION = "us-east-1";

    /// Creates buckets on SeaweedFS, with the same secret. The usual key may not, or any put would create its bucket.
    public static final String SEAWEED_ADMIN_KEY = "testbed-admin";

    /// May use only the bucket `shares` on SeaweedFS, with the same secret.
    public static final String SEAWEED_SHARES_KEY = "testbed-shares";

    /// Azurite's credentials.
    public static final String ACCOUNT = "testbed";

    public static final String ACCOUNT_KEY = "dGVzdGJlZC1hY2NvdW50LWtleQ==";

    private final String program;

    Backend(String program) {
        this.program = program;
    }

    String program() {
        return program;
    }
}
