package strew.gateway.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.UnsignedBytes;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import strew.gateway.admin.api.PolicyApi.Totals;
import strew.gateway.admin.api.PolicyApi.UserRights;
import strew.gateway.s3.access.AccessSurvey;
import strew.store.admin.Policy;
import strew.store.admin.Policy.Right;
import strew.store.admin.User;
import strew.store.admin.Users;

/// A bucket's present policy beside a draft, user by user.
final class PolicyComparison {
    private final List<UserRights> rights = new ArrayList<>();
    private final List<String> stillAdmitted = new ArrayList<>();
    private final Set<String> unheld = new LinkedHashSet<>();

    PolicyComparison(Users users, AccessSurvey survey, Policy present, Policy draft) {
        Stream.concat(Stream.ofNullable(draft.read()), Stream.ofNullable(draft.write()))
                .forEach(formula -> unheld.addAll(formula.attributes()));
        Paging.all(users::list, "", User::name).forEach(user -> {
            UserRights found = UserRights.of(user.name(), survey.of(user, draft), survey.of(user, present));
            if (!found.draft().by().isEmpty() || !found.present().by().isEmpty()) {
                rights.add(found);
            }
            Predicate<Right> taken =
                    right -> present.admits(user, survey.owner(), right) && !draft.admits(user, survey.owner(), right);
            if ((found.read() && taken.test(Right.READ)) || (found.write() && taken.test(Right.WRITE))) {
                stillAdmitted.add(user.name());
            }
            unheld.removeAll(user.allAttributes());
        });
    }

    /// The users, after the name `after`, who have any right under either policy, or would but for a Deny.
    Stream<UserRights> rightsAfter(String after) {
        byte[] last = after.getBytes(UTF_8);
        return rights.stream()
                .dropWhile(user -> UnsignedBytes.lexicographicalComparator()
                                .compare(user.user().getBytes(UTF_8), last)
                        <= 0);
    }

    List<String> names(Predicate<UserRights> chosen) {
        return rights.stream().filter(chosen).map(UserRights::user).toList();
    }

    /// Those whom the draft's formulas take a right from, and who keep some of it in another way.
    List<String> stillAdmitted() {
        return stillAdmitted;
    }

    Totals totals() {
        return new Totals(
                count(UserRights::read), count(UserRights::write), count(UserRights::gains), count(UserRights::loses));
    }

    private int count(Predicate<UserRights> chosen) {
        return (int) rights.stream().filter(chosen).count();
    }

    /// The draft's attributes that no user has, which may be misspelt.
    List<String> unheldAttributes() {
        return List.copyOf(unheld);
    }
}
