package strew.gateway.cli;

import static strew.gateway.admin.api.AdminClient.path;
import static strew.gateway.admin.api.UserApi.ATTRIBUTES;
import static strew.gateway.admin.api.UserApi.DEPARTURE;
import static strew.gateway.admin.api.UserApi.EMAIL;
import static strew.gateway.admin.api.UserApi.KEY;
import static strew.gateway.admin.api.UserApi.KEYS;
import static strew.gateway.admin.api.UserApi.USER;
import static strew.gateway.admin.api.UserApi.USERS;
import static strew.gateway.terminal.Columns.cell;
import static strew.gateway.terminal.Columns.time;

import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import strew.gateway.admin.api.Pending;
import strew.gateway.admin.api.UserApi.AddedUser;
import strew.gateway.admin.api.UserApi.Attributes;
import strew.gateway.admin.api.UserApi.Departure;
import strew.gateway.admin.api.UserApi.Email;
import strew.gateway.admin.api.UserApi.NewKey;
import strew.gateway.admin.api.UserApi.NewUser;
import strew.gateway.cli.options.Confirmation;
import strew.gateway.cli.options.JsonOption;
import strew.gateway.terminal.Columns;
import strew.store.admin.User;
import strew.store.admin.Users.KeyPair;
import strew.store.admin.Users.Losses;

/// `strew user`.
@Command(name = "user", description = "Add, change and remove users.", subcommands = UserCommand.Keys.class)
final class UserCommand extends ServerCommand {

    static final class GivenKeys {
        @Option(
                names = "--access-key",
                paramLabel = "A",
                required = true,
                description = "The access key (default: random).")
        private @Nullable String accessKey;

        @Option(names = "--secret-key", paramLabel = "S", required = true, description = "Its secret key.")
        private @Nullable String secretKey;
    }

    @Command(name = "add", description = "Add a user, and print their S3 keys once.")
    void add(
            @Parameters(paramLabel = "NAME", description = "The user's name.") String name,
            @ArgGroup(exclusive = false) @Nullable GivenKeys given,
            @Option(names = "--email", paramLabel = "E", description = "Their email address.") @Nullable String email,
            @Option(names = "--tenant", paramLabel = "T", description = "Their tenant (default: a new one, NAME).")
                    @Nullable
                    String tenant,
            @Option(names = "--attribute", paramLabel = "X", description = "An attribute for policies to name.")
                    @Nullable
                    Set<String> attributes,
            @Mixin JsonOption json)
            throws IOException {
        GivenKeys keys = Objects.requireNonNullElseGet(given, GivenKeys::new);
        var wanted = new NewUser(name, email, tenant, attributes, keys.accessKey, keys.secretKey);
        AddedUser added = server().create(
                        USERS,
                        wanted,
                        AddedUser.class,
                        pending ->
                                sayPendingKeys(json, pending, pending.answer().keys()));
        if (!json.printed(added)) {
            say("Added user %s, of tenant %s.".formatted(name, added.user().tenant()));
            sayKeys(added.keys());
        }
    }

    @Command(name = "list", description = "List the users.")
    void list(@Mixin JsonOption json) throws IOException {
        printList(
                USERS,
                Long.MAX_VALUE,
                User.class,
                json,
                "NAME TENANT EMAIL KEYS KITS ATTRIBUTES",
                user -> List.of(
                        user.name(),
                        user.tenant(),
                        cell(user.email()),
                        String.valueOf(user.accessKeys().size()),
                        String.valueOf(user.kits().size()),
                        Columns.list(user.attributes())));
    }

    @Command(name = "show", description = "Show a user, with their access keys and kits.")
    void show(@Parameters(paramLabel = "NAME", description = "The user's name.") String name, @Mixin JsonOption json)
            throws IOException {
        User user = server().get(path(USER, name), User.class);
        if (json.printed(user)) {
            return;
        }
        say("Name:       " + user.name());
        say("Tenant:     " + user.tenant());
        say("Email:      " + cell(user.email()));
        say("Attributes: " + Columns.list(user.attributes()));
        say("Added:      " + time(user.created()));
        if (!user.createsBuckets()) {
            say("Buckets:    may create none");
        }
        for (User.AccessKey key : user.accessKeys()) {
            say("Access key: %s, of %s, %s"
                    .formatted(
                            key.id(),
                            time(key.created()),
                            key.lastUsed() == null ? "not seen in use" : "last used " + time(key.lastUsed())));
        }
        for (User.Kit kit : user.kits()) {
            say("Kit:        %s, of %s, with attributes %s"
                    .formatted(kit.serial(), time(kit.created()), Columns.list(kit.attributes())));
        }
    }

    @Command(name = "set", description = "Change a user's attributes, and then, as a change of its own, their email.")
    void set(
            @Parameters(paramLabel = "NAME", description = "The user's name.") String name,
            @Option(names = "--email", paramLabel = "E", description = "The new address, or '' for none.") @Nullable
                    String email,
            @Option(names = "--give", paramLabel = "X", description = "An attribute to give.") @Nullable
                    Set<String> give,
            @Option(names = "--take", paramLabel = "X", description = "An attribute to take.") @Nullable
                    Set<String> take)
            throws IOException {
        if (give != null || take != null) {
            Losses losses = server().call("POST", path(ATTRIBUTES, name), new Attributes(give, take), Losses.class);
            say("Changed the attributes of %s.".formatted(name));
            sayLosses(losses);
        } else if (email == null) {
            throw wrongUsage("Say what to change, with --email, --give or --take.");
        }
        if (email != null) {
            String path = path(EMAIL, name);
            User user = email.isEmpty()
                    ? server().call("DELETE", path, null, User.class)
                    : server().call("PUT", path, new Email(email), User.class);
            say("Email of %s: %s".formatted(name, cell(user.email())));
        }
    }

    @Command(name = "remove", description = "Remove a user, with their keys and kits.")
    void remove(
            @Parameters(paramLabel = "NAME", description = "The user's name.") String name,
            @Option(names = "--to", paramLabel = "HEIR", description = "The user, or root, who gets their buckets.")
                    @Nullable
                    String heir,
            @Mixin Confirmation confirmation)
            throws IOException {
        Departure departure = server().call(
                        "GET",
                        heir == null ? path(DEPARTURE, name) : path(DEPARTURE + "?heir={}", name, heir),
                        null,
                        Departure.class);
        departure.warnings().forEach(ServerCommand::warn);
        confirmation.require(
                "The keys and kits of %s stop working for good, and the name cannot be used again.".formatted(name));
        Losses losses = server().call(
                        "DELETE",
                        heir == null ? path(USER, name) : path(USER + "?heir={}", name, heir),
                        null,
                        Losses.class);
        say("Removed user %s.".formatted(name));
        sayIfAny("Buckets that %s now owns".formatted(heir), losses.handedOver());
        sayLosses(losses);
    }

    @Command(
            name = "key",
            description = "Rotate a user's S3 keys: add a pair, change the clients over, remove the old.")
    static final class Keys extends ServerCommand {
        @Command(name = "add", description = "Add a pair of keys, and print it once.")
        void add(
                @Parameters(paramLabel = "NAME", description = "The user's name.") String name,
                @ArgGroup(exclusive = false) @Nullable GivenKeys given,
                @Mixin JsonOption json)
                throws IOException {
            GivenKeys keys = Objects.requireNonNullElseGet(given, GivenKeys::new);
            KeyPair added = server().create(
                            path(KEYS, name),
                            new NewKey(keys.accessKey, keys.secretKey),
                            KeyPair.class,
                            pending -> sayPendingKeys(json, pending, pending.answer()));
            if (!json.printed(added)) {
                sayKeys(added);
            }
        }

        @Command(name = "remove", description = "Stop a pair of keys from working.")
        void remove(
                @Parameters(paramLabel = "NAME", description = "The user's name.") String name,
                @Parameters(paramLabel = "ACCESS_KEY", description = "The pair's access key.") String accessKey,
                @Mixin Confirmation confirmation)
                throws IOException {
            confirmation.require("Every client that uses this key is refused from now on.");
            server().call("DELETE", path(KEY, name, accessKey), null);
            say("Access key %s no longer works.".formatted(accessKey));
        }
    }

    /// Pending keys are shown too: they work if the change takes effect, and cannot be fetched later.
    private static void sayPendingKeys(JsonOption json, Pending<?> answer, KeyPair keys) {
        if (!json.printed(answer)) {
            sayKeys(keys);
        }
    }

    private static void sayKeys(KeyPair keys) {
        say("Access key: " + keys.accessKey());
        say("Secret key: " + keys.secretKey());
        say("The secret key is not shown again.");
    }

    private static void sayLosses(Losses losses) {
        sayIfAny("Kits revoked", losses.revokedKits());
        sayIfAny("Buckets whose next write gets a new key", losses.rekeyedBuckets());
        if (!losses.revokedKits().isEmpty() && !losses.rekeyedBuckets().isEmpty()) {
            say("A revoked kit opens what those hold now, until you run \"strew rekey BUCKET --active\".");
        }
    }
}
