package strew.gateway.admin;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import strew.gateway.admin.api.Page;
import strew.gateway.admin.api.PolicyApi.Totals;
import strew.gateway.admin.api.PolicyApi.UserRights;
import strew.store.admin.Policy;
import strew.store.admin.Policy.Right;
import strew.store.admin.User;
import strew.store.admin.Users;

/// A bucket's present policy beside a draft, user by user. It holds one page of users at a time.
record PolicyComparison(Users users, String owner, Policy present, Policy draft) {
    /// The users, after the name `after`, to whom either policy gives any right.
    Stream<UserRights> rightsAfter(String after) {
        return usersAfter(after)
                .map(user -> new UserRights(
                        user.name(),
                        draft.admits(user, owner, Right.READ),
                        draft.admits(user, owner, Right.WRITE),
                        present.admits(user, owner, Right.READ),
                        present.admits(user, owner, Right.WRITE)))
                .filter(user -> user.read() || user.write() || user.couldRead() || user.couldWrite());
    }

    Totals totals() {
        return rightsAfter("").map(PolicyComparison::count).reduce(new Totals(0, 0, 0, 0), PolicyComparison::sum);
    }

    private static Totals count(UserRights user) {
        boolean gains = (user.read() && !user.couldRead()) || (user.write() && !user.couldWrite());
        boolean loses = (user.couldRead() && !user.read()) || (user.couldWrite() && !user.write());
        return new Totals(user.read() ? 1 : 0, user.write() ? 1 : 0, gains ? 1 : 0, loses ? 1 : 0);
    }

    private static Totals sum(Totals one, Totals other) {
        return new Totals(
                one.readers() + other.readers(),
                one.writers() + other.writers(),
                one.gaining() + other.gaining(),
                one.losing() + other.losing());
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
