package strew.store.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.hash.Hashing;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;
import strew.store.StoreException;
import strew.store.admin.Tokens;
import strew.store.admin.User;
import strew.store.catalog.Key;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;
import strew.store.journal.Ledger;
import strew.store.runtime.Host;

/// Admin tokens, in the catalog.
public final class CatalogTokens implements Tokens {
    /// Finding one reads them all.
    private static final int MOST_TOKENS = 100;

    @StoredRecord(version = 1)
    record Stored(String name, long created, String hash, boolean readOnly) {
        Token show() {
            return new Token(name, Instant.ofEpochMilli(created), readOnly);
        }
    }

    private final Host host;
    private final Ledger ledger;

    public CatalogTokens(Host host, Ledger ledger) {
        this.host = host;
        this.ledger = ledger;
    }

    @Override
    public String create(String name, boolean readOnly) {
        String secret = PREFIX + HexFormat.of().formatHex(host.randomBytes(32));
        Stored token =
                new Stored(NameRules.name("A token's name", name), host.now().toEpochMilli(), hash(secret), readOnly);
        NameRules.requireDistinct(ledger.local(), Table.TOKEN, "token", token.name());
        ledger.commitChange(transaction -> {
            // The audit log calls the data directory's own token root.
            if (name.equals(User.ROOT) || transaction.get(key(name)) != null) {
                throw NameRules.conflict("There is a token %s already.".formatted(name));
            }
            if (transaction.rows(Table.TOKEN.key()).size() == MOST_TOKENS) {
                throw NameRules.conflict("There may be %d tokens: revoke one first.".formatted(MOST_TOKENS));
            }
            transaction.put(key(name), token);
        });
        return secret;
    }

    @Override
    public List<Token> list(String after, int max) {
        return Lists.transform(
                ledger.readForClient(view -> NameRules.page(view, Table.TOKEN, after, max, Stored.class)),
                Stored::show);
    }

    @Override
    public void revoke(String name) {
        ledger.commitChange(transaction -> {
            if (transaction.get(key(name)) == null) {
                // The message does not repeat it, in case it is the secret.
                throw new StoreException(StoreException.Reason.NOT_FOUND, "There is no token of that name.");
            }
            transaction.delete(key(name));
        });
    }

    @Override
    public @Nullable Token find(String secret) {
        String hash = hash(secret);
        return ledger.readPossiblyStale(view -> Iterables.tryFind(
                        view.rows(Table.TOKEN.key()),
                        row -> row.as(Stored.class).hash().equals(hash)))
                .transform(row -> row.as(Stored.class).show())
                .orNull();
    }

    private static Key key(String name) {
        return NameRules.key(Table.TOKEN, name);
    }

    private static String hash(String secret) {
        return Hashing.sha256().hashString(secret, UTF_8).toString();
    }
}
