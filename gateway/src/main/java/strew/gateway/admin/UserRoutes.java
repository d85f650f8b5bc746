package strew.gateway.admin;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static strew.gateway.admin.api.UserApi.ATTRIBUTES;
import static strew.gateway.admin.api.UserApi.ATTRIBUTES_PREVIEW;
import static strew.gateway.admin.api.UserApi.BUCKETS_OF;
import static strew.gateway.admin.api.UserApi.DEPARTURE;
import static strew.gateway.admin.api.UserApi.EMAIL;
import static strew.gateway.admin.api.UserApi.KEY;
import static strew.gateway.admin.api.UserApi.KEYS;
import static strew.gateway.admin.api.UserApi.KIT;
import static strew.gateway.admin.api.UserApi.KITS;
import static strew.gateway.admin.api.UserApi.KIT_FILES;
import static strew.gateway.admin.api.UserApi.USER;
import static strew.gateway.admin.api.UserApi.USERS;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import com.google.common.io.BaseEncoding;
import com.google.common.primitives.Ints;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import strew.gateway.admin.api.Json;
import strew.gateway.admin.api.Page;
import strew.gateway.admin.api.ProblemCode;
import strew.gateway.admin.api.ProblemException;
import strew.gateway.admin.api.UserApi.AddedUser;
import strew.gateway.admin.api.UserApi.Attributes;
import strew.gateway.admin.api.UserApi.AttributesPreview;
import strew.gateway.admin.api.UserApi.BucketRights;
import strew.gateway.admin.api.UserApi.Email;
import strew.gateway.admin.api.UserApi.KitFile;
import strew.gateway.admin.api.UserApi.NewKey;
import strew.gateway.admin.api.UserApi.NewKit;
import strew.gateway.admin.api.UserApi.NewUser;
import strew.gateway.config.ConfigException;
import strew.gateway.config.Kit;
import strew.gateway.config.KitClouds;
import strew.gateway.s3.access.BucketAccess;
import strew.gateway.s3.error.S3Errors;
import strew.gateway.terminal.CommandException;
import strew.gateway.terminal.ErrorMessages;
import strew.store.StoreException;
import strew.store.admin.Kits;
import strew.store.admin.User;
import strew.store.admin.Users;
import strew.store.admin.Users.KeyPair;
import strew.store.admin.Users.Losses;

/// Users, with their access keys and their kits.
final class UserRoutes {
    private static final int ACCESS_KEY_LENGTH = 20;
    private static final int SECRET_KEY_LENGTH = 40;
    private static final int SHORTEST_SECRET_KEY = 16;

    static final List<Route> ALL = List.of(
            Route.get(USERS, call -> Paging.searched(call, users(call)::list, User::name, UserRoutes::texts)),
            Route.change("user.add", "POST", USERS, 201, UserRoutes::add).reading(NewUser.class),
            Route.get(USER, call -> users(call).get(name(call))),
            Route.get(BUCKETS_OF, UserRoutes::buckets),
            Route.get(DEPARTURE, call -> survey(call).departure(call.query().get("heir"))),
            Route.query(ATTRIBUTES_PREVIEW, UserRoutes::previewAttributes).reading(Attributes.class),
            Route.change("user.remove", "DELETE", USER, 200, UserRoutes::remove)
                    .taking("heir")
                    .conditional(),
            Route.change(
                            "user.email.set",
                            "PUT",
                            EMAIL,
                            200,
                            call -> setEmail(call, call.body(Email.class).email()))
                    .reading(Email.class)
                    .conditional(),
            Route.change("user.email.clear", "DELETE", EMAIL, 200, call -> setEmail(call, null))
                    .conditional(),
            Route.change("user.attributes.change", "POST", ATTRIBUTES, 200, UserRoutes::changeAttributes)
                    .reading(Attributes.class)
                    .conditional(),
            Route.change("user.key.add", "POST", KEYS, 201, UserRoutes::addKey)
                    .reading(NewKey.class)
                    .conditional(),
            Route.change("user.key.remove", "DELETE", KEY, 204, UserRoutes::removeKey),
            Route.change("user.kit.issue", "POST", KITS, 201, UserRoutes::issueKit)
                    .reading(NewKit.class),
            Route.change("user.kit.file", "POST", KIT_FILES, 201, UserRoutes::issueKitFile),
            Route.change("user.kit.revoke", "DELETE", KIT, 200, UserRoutes::revokeKit));

    private UserRoutes() {}

    private static Stream<String> texts(User user) {
        return Streams.concat(
                Stream.of(user.name(), user.tenant()),
                Stream.ofNullable(user.email()),
                user.attributes().stream(),
                user.accessKeys().stream().map(User.AccessKey::id));
    }

    private static UserSurvey survey(AdminCall call) {
        return new UserSurvey(call.service().store(), users(call).get(name(call)));
    }

    private static Page<BucketRights> buckets(AdminCall call) {
        return Paging.of(
                call, (after, max) -> survey(call).rightsAfter(after).limit(max).toList(), BucketRights::bucket);
    }

    private static AttributesPreview previewAttributes(AdminCall call) {
        Attributes change = call.body(Attributes.class);
        return new AttributesPreview(survey(call)
                .lostBy(requireNonNullElse(change.give(), Set.of()), requireNonNullElse(change.take(), Set.of())));
    }

    private static AddedUser add(AdminCall call) {
        NewUser wanted = call.body(NewUser.class);
        KeyPair keys = keys(call, wanted.accessKey(), wanted.secretKey());
        if (wanted.tenant() == null) {
            requireUnnamedTenant(call, wanted.name());
        }
        User user = users(call)
                .add(
                        wanted.name(),
                        wanted.email(),
                        wanted.tenant(),
                        requireNonNullElse(wanted.attributes(), Set.of()),
                        keys);
        call.audited().note("access key " + keys.accessKey());
        return new AddedUser(user, keys);
    }

    /// A new user's own tenant must not get what some S3 policy gives to that name.
    static void requireUnnamedTenant(AdminCall call, String name) {
        if (BucketAccess.anyPolicyNames(call.service().store().buckets(), name)
                && S3Errors.unless(
                                StoreException.Reason.NOT_FOUND,
                                () -> users(call).get(name))
                        == null) {
            throw new ProblemException(ProblemCode.CONFLICT, Users.tenantTaken(name), "tenant");
        }
    }

    private static Losses remove(AdminCall call) {
        return users(call).remove(name(call), call.query().get("heir"));
    }

    private static User setEmail(AdminCall call, @Nullable String email) {
        users(call).setEmail(name(call), email);
        return users(call).get(name(call));
    }

    private static Losses changeAttributes(AdminCall call) {
        Attributes change = call.body(Attributes.class);
        Set<String> give = requireNonNullElse(change.give(), Set.of());
        Set<String> take = requireNonNullElse(change.take(), Set.of());
        return users(call).changeAttributes(name(call), give, take);
    }

    private static KeyPair addKey(AdminCall call) {
        NewKey wanted = call.body(NewKey.class);
        KeyPair keys = keys(call, wanted.accessKey(), wanted.secretKey());
        users(call).addKey(name(call), keys);
        call.audited().note("access key " + keys.accessKey());
        return keys;
    }

    private static @Nullable Object removeKey(AdminCall call) {
        users(call).removeKey(name(call), call.variable("access_key"));
        call.audited().note("access key " + call.variable("access_key"));
        return null;
    }

    private static Kits.Issued issueKit(AdminCall call) {
        Kits.Issued kit =
                call.admin().kits().issue(name(call), call.body(NewKit.class).clouds());
        call.audited().note("kit " + kit.serial());
        return kit;
    }

    /// Checks all that it can before issuing, since revoking a kit forces a new key on its buckets.
    private static KitFile issueKitFile(AdminCall call) {
        String user = users(call).get(name(call)).name();
        KitClouds clouds;
        try {
            clouds = call.service().kits().checked();
        } catch (IOException | ConfigException | CommandException e) {
            throw new ProblemException(ProblemCode.BAD_CONFIGURATION, ErrorMessages.sentence(e));
        }
        Kits.Issued kit = call.admin().kits().issue(user, new LinkedHashSet<>(clouds.names()));
        call.audited().note("kit " + kit.serial());
        return new KitFile(
                kit.serial(),
                Kit.text(clouds, user, kit.serial(), kit.keys()),
                ImmutableList.copyOf(Iterables.concat(clouds.warnings(), kit.warnings())));
    }

    private static Losses revokeKit(AdminCall call) {
        Integer serial = Ints.tryParse(call.variable("serial"));
        if (serial == null) {
            throw new ProblemException(ProblemCode.BAD_VALUE, "A kit's serial is a whole number.", "serial");
        }
        return call.admin().kits().revoke(name(call), serial);
    }

    /// The given pair, or a random one if neither half is given.
    static KeyPair keys(AdminCall call, @Nullable String accessKey, @Nullable String secretKey) {
        if (accessKey == null && secretKey == null) {
            return new KeyPair(random(ACCESS_KEY_LENGTH), random(SECRET_KEY_LENGTH));
        }
        Json.require(accessKey, "access_key");
        Json.require(secretKey, "secret_key");
        if (call.service().rootAccessKey().equals(accessKey)) {
            throw new ProblemException(ProblemCode.CONFLICT, "That access key is the root's.", "access_key");
        }
        if (requireNonNull(secretKey).length() < SHORTEST_SECRET_KEY) {
            throw new ProblemException(
                    ProblemCode.BAD_VALUE,
                    "A secret key needs at least %d characters, since a shorter one can be guessed."
                            .formatted(SHORTEST_SECRET_KEY),
                    "secret_key");
        }
        return new KeyPair(requireNonNull(accessKey), secretKey);
    }

    private static String random(int length) {
        byte[] bytes = new byte[length];
        new SecureRandom().nextBytes(bytes);
        return BaseEncoding.base32().encode(bytes).substring(0, length);
    }

    private static Users users(AdminCall call) {
        return call.admin().users();
    }

    private static String name(AdminCall call) {
        return call.variable("user");
    }
}
