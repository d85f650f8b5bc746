package strew.gateway.admin;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import strew.store.admin.Policy;
import strew.store.admin.Policy.Right;
import strew.store.admin.User;
import strew.store.admin.Users;

/// A bucket's present policy beside a draft, user by user. It holds one page of users at a time.
record PolicyComparison(Users users, String owner, Policy present, Policy draft) {
    /// What the draft lets a user do, and what the present policy does.
    record Standing(String user, boolean read, boolean write, boolean couldRead, boolean couldWrite) {}

    /// How many users the draft lets read and write, and how many gain or lose either right by it.
    record Totals(int readers, int writers, int gaining, int losing) {
        private Totals plus(Totals other) {
            return new Totals(
                    readers + other.readers, writers + other.writers, gaining + other.gaining, losing + other.losing);
        }

        private static Totals of(Standing user) {
            return new Totals(
                    user.read ? 1 : 0,
                    user.write ? 1 : 0,
                    (user.read && !user.couldRead) || (user.write && !user.couldWrite) ? 1 : 0,
                    (user.couldRead && !user.read) || (user.couldWrite && !user.write) ? 1 : 0);
        }
    }

    /// The users after a name whom either policy admits to anything.
    Stream<Standing> standings(String after) {
        return usersAfter(after)
                .map(user -> new Standing(
                        user.name(),
                        draft.admits(user, owner, Right.READ),
                        draft.admits(user, owner, Right.WRITE),
                        present.admits(user, owner, Right.READ),
                        present.admits(user, owner, Right.WRITE)))
                .filter(user -> user.read || user.write || user.couldRead || user.couldWrite);
    }

    Totals totals() {
        return standings("").map(Totals::of).reduce(new Totals(0, 0, 0, 0), Totals::plus);
    }

    /// The draft's attributes that no user has, which may be misspelt.
    List<String> unheldAttributes() {
        Set<String> unheld = new LinkedHashSet<>();
        Stream.concat(Stream.ofNullable(draft.read()), Stream.ofNullable(draft.write()))
                .forEach(formula -> unheld.addAll(formula.attributes()));
        usersAfter("").takeWhile(_ -> !unheld.isEmpty()).forEach(user -> unheld.removeAll(user.allAttributes()));
        return List.copyOf(unheld);
    }

    private Stream<User> usersAfter(String name) {
        return Stream.iterate(
                        users.list(name, Page.MOST_ITEMS),
                        page -> !page.isEmpty(),
                        page -> users.list(page.getLast().name(), Page.MOST_ITEMS))
                .flatMap(List::stream);
    }
}
