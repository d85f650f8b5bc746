package strew.gateway.push;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import strew.gateway.s3.protocol.UriCoding;

/// An object, or with a key that is empty or ends in a slash, a folder.
public record S3Location(String bucket, String key) {
    private static final Pattern FORM = Pattern.compile("s3://([^/]+)/?(.*)", Pattern.DOTALL);

    public static S3Location parse(String text) {
        Matcher named = FORM.matcher(text);
        checkArgument(named.matches(), "%s is not of the form s3://BUCKET/KEY", text);
        return new S3Location(named.group(1), named.group(2));
    }

    public boolean isFolder() {
        return key.isEmpty() || key.endsWith("/");
    }

    /// The location of `name` inside this folder, whose key may lack its trailing slash.
    public S3Location child(String name) {
        return new S3Location(bucket, key + (isFolder() ? "" : "/") + name);
    }

    String path() {
        return UriCoding.encodePath("/" + bucket + "/" + key);
    }

    @Override
    public String toString() {
        return "s3://" + bucket + "/" + key;
    }
}
