package strew.gateway.s3.access;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.base.Enums;
import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.error.S3Errors;
import strew.gateway.s3.protocol.S3Limits;
import strew.gateway.s3.xml.XmlTree;
import strew.store.StoreException;
import strew.store.admin.User;
import strew.store.admin.Users;

/// Reads the ACL that a request asks for: by a canned name, in grant headers, or as a document.
public final class AclReader {
    static final String CANNED = "x-amz-acl";
    static final String FOR_BUCKET_OWNER = "bucket-owner-full-control";

    private static final String GRANT = "x-amz-grant-";
    private static final int MOST_GRANTS = 100;
    private static final Pattern GRANTEE = Pattern.compile("(?i)(id|uri|emailAddress)\\s*=\\s*(?:\"(.*)\"|(.*))");

    private final Users users;
    private final String bucketOwner;
    private final @Nullable String owner;

    /// @param owner the owner of what the ACL is for, or null for the bucket's owner
    AclReader(Users users, String bucketOwner, @Nullable String owner) {
        this.users = users;
        this.bucketOwner = bucketOwner;
        this.owner = owner;
    }

    public static boolean asks(Map<String, String> headers) {
        return !headers.getOrDefault(CANNED, "").isEmpty()
                || headers.keySet().stream().anyMatch(name -> name.startsWith(GRANT));
    }

    /// With no such header, the owner alone has control.
    public Acl ofHeaders(Map<String, String> headers) {
        Map<String, String> granting = Maps.filterKeys(headers, name -> name.startsWith(GRANT));
        String canned = headers.getOrDefault(CANNED, "");
        if (granting.isEmpty()) {
            return list(Stream.concat(
                    canned(canned).stream(), Stream.of(Acl.Grant.toUser(owner, Acl.Permission.FULL_CONTROL))));
        }
        if (!canned.isEmpty()) {
            throw S3Error.INVALID_REQUEST.because("A request may have a canned ACL or grants, not both.");
        }
        return list(granting.entrySet().stream()
                .flatMap(header -> Splitter.on(',')
                        .trimResults()
                        .splitToStream(new String(header.getValue().getBytes(ISO_8859_1), UTF_8))
                        .map(grantee -> granted(header.getKey(), grantee))));
    }

    public Acl ofDocument(XmlTree policy) {
        policy.only("Owner", "AccessControlList");
        String claimed = policy.has("Owner") ? policy.one("Owner").word("ID") : null;
        if (claimed != null && !claimed.equals(requireNonNullElse(owner, bucketOwner))) {
            throw S3Error.ACCESS_DENIED.because("An ACL cannot change the owner.");
        }
        return list(policy.all("AccessControlList").stream()
                .flatMap(grants -> grants.only("Grant").children().stream())
                .map(this::granted));
    }

    private List<Acl.Grant> canned(String name) {
        Acl.Grant readable = new Acl.Grant(Acl.Group.ALL_USERS, null, Acl.Permission.READ);
        return switch (name) {
            case "", "private", "aws-exec-read" -> List.of();
            case "public-read" -> List.of(readable);
            case "public-read-write" ->
                List.of(readable, new Acl.Grant(Acl.Group.ALL_USERS, null, Acl.Permission.WRITE));
            case "authenticated-read" ->
                List.of(new Acl.Grant(Acl.Group.AUTHENTICATED_USERS, null, Acl.Permission.READ));
            case "bucket-owner-read" ->
                owner == null ? List.of() : List.of(Acl.Grant.toUser(null, Acl.Permission.READ));
            case FOR_BUCKET_OWNER -> List.of(Acl.Grant.toUser(null, Acl.Permission.FULL_CONTROL));
            case "log-delivery-write" ->
                List.of(
                        new Acl.Grant(Acl.Group.LOG_DELIVERY, null, Acl.Permission.WRITE),
                        new Acl.Grant(Acl.Group.LOG_DELIVERY, null, Acl.Permission.READ_ACP));
            default -> throw S3Error.INVALID_ARGUMENT.because("There is no canned ACL " + name + ".");
        };
    }

    private Acl.Grant granted(String header, String grantee) {
        Matcher parts = GRANTEE.matcher(grantee);
        if (!parts.matches()) {
            throw S3Error.INVALID_ARGUMENT.because(header + " takes a list of id=, uri= or emailAddress=.");
        }
        return grant(
                parts.group(1),
                requireNonNullElse(parts.group(2), parts.group(3)),
                permission(Ascii.toUpperCase(header.substring(GRANT.length()).replace('-', '_'))));
    }

    private Acl.Grant granted(XmlTree grant) {
        XmlTree grantee =
                grant.only("Grantee", "Permission").one("Grantee").only("ID", "URI", "EmailAddress", "DisplayName");
        String kind = Stream.of("ID", "URI", "EmailAddress")
                .filter(grantee::has)
                .findFirst()
                .orElseThrow(
                        () -> S3Error.MALFORMED_ACL_ERROR.because("A Grantee needs an ID, a URI or an EmailAddress."));
        return grant(
                kind,
                grantee.one(kind).text().strip(),
                permission(grant.one("Permission").text().strip()));
    }

    private static Acl.Permission permission(String name) {
        return Enums.getIfPresent(Acl.Permission.class, name)
                .toJavaUtil()
                .orElseThrow(() -> S3Error.MALFORMED_ACL_ERROR.because(
                        "A permission is READ, WRITE, READ_ACP, WRITE_ACP or FULL_CONTROL."));
    }

    private Acl.Grant grant(String kind, String value, Acl.Permission permission) {
        if (kind.equalsIgnoreCase("uri")) {
            Acl.Group group = Arrays.stream(Acl.Group.values())
                    .filter(each -> each.uri().equals(value))
                    .findFirst()
                    .orElseThrow(() -> S3Error.INVALID_ARGUMENT.because("There is no group " + value + "."));
            return new Acl.Grant(group, null, permission);
        }
        String user = kind.equalsIgnoreCase("id") ? named(value) : withEmail(value);
        return Acl.Grant.toUser(user.equals(bucketOwner) ? null : user, permission);
    }

    private String named(String name) {
        User user = S3Errors.unless(StoreException.Reason.NOT_FOUND, () -> users.get(name));
        if (user == null && !name.equals(User.ROOT)) {
            throw S3Error.INVALID_ARGUMENT.because("There is no user " + name + ".");
        }
        return user == null ? name : user.name();
    }

    private String withEmail(String email) {
        List<User> found = Stream.iterate(
                        users.list("", S3Limits.PAGE),
                        page -> !page.isEmpty(),
                        page -> users.list(page.getLast().name(), S3Limits.PAGE))
                .flatMap(List::stream)
                .filter(user -> email.equalsIgnoreCase(user.email()))
                .limit(2)
                .toList();
        if (found.size() != 1) {
            throw found.isEmpty()
                    ? S3Error.UNRESOLVABLE_GRANT_BY_EMAIL_ADDRESS.because("No user has that email address.")
                    : S3Error.AMBIGUOUS_GRANT_BY_EMAIL_ADDRESS.because("Several users have that email address.");
        }
        return found.getFirst().name();
    }

    private Acl list(Stream<Acl.Grant> grants) {
        List<Acl.Grant> some = grants.limit(MOST_GRANTS + 1).toList();
        if (some.size() > MOST_GRANTS) {
            throw S3Error.MALFORMED_ACL_ERROR.because("An ACL may have at most " + MOST_GRANTS + " grants.");
        }
        return new Acl(owner, some.stream().distinct().toList());
    }
}
