package strew.gateway.s3.auth;

import strew.store.admin.User;
import strew.store.admin.Users;

/// Whose credentials signed a request. Switch over it without a default, so that a new kind has no rights until each
/// check gives it some.
public sealed interface Principal {
    /// Also the canonical id and the display name.
    String name();

    String tenant();

    /// The gateway's own credentials.
    record Root() implements Principal {
        @Override
        public String name() {
            return User.ROOT;
        }

        @Override
        public String tenant() {
            return User.ROOT;
        }
    }

    /// One of a user's access keys, with the user as they were when it was looked up.
    record UserKey(Users.KeyOwner account) implements Principal {
        @Override
        public String name() {
            return account.user().name();
        }

        @Override
        public String tenant() {
            return account.user().tenant();
        }
    }
}
