package strew.gateway.s3.auth;

/// The pair of keys that a user signs requests with.
public record Credentials(String accessKey, String secretKey) {
    @Override
    public String toString() {
        return "Credentials[accessKey=" + accessKey + "]";
    }
}
