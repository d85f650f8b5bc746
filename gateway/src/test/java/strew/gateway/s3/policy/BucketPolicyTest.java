package strew.gateway.s3.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import strew.gateway.s3.Signing;

class BucketPolicyTest {
    private static final String POLICY = """
            {"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":"*","Action":"s3:Get*",\
            "Resource":"arn:aws:s3:::b/*","Condition":{%s}}]}""";

    /// The facts are separated by spaces.
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            StringEquals                   | ["a","b"]              | b           | true
            StringEquals                   | "a*"                   | ab          | false
            StringEquals                   | "a"                    |             | false
            StringEqualsIfExists           | "a"                    |             | true
            StringNotEquals                | ["a","b"]              | b           | false
            StringNotEquals                | "a"                    |             | true
            StringNotEqualsIgnoreCase      | "É"                    | é           | false
            StringLike                     | "a?c*"                 | abcd        | true
            StringLike                     | "a${*}"                | ab          | false
            StringNotLike                  | "a*"                   | ba          | true
            ForAllValues:StringEquals      | ["a","b"]              | a c         | false
            ForAllValues:StringEquals      | "a"                    |             | true
            ForAnyValue:StringEquals       | ["a","b"]              | a c         | true
            ForAnyValue:StringNotEquals    | "a"                    |             | false
            NumericLessThan                | 10                     | 9           | true
            NumericLessThan                | 10                     | 10          | false
            NumericGreaterThanEquals       | "10"                   | 10          | true
            NumericGreaterThan             | 1                      | many        | false
            NumericNotEquals               | 1                      | 2           | true
            DateGreaterThan                | "2030-01-01T00:00:00Z" | 2030-01-02  | true
            DateLessThanEquals             | 86400                  | 1970-01-03  | false
            Bool                           | false                  | false       | true
            Null                           | "true"                 |             | true
            Null                           | true                   | a           | false
            IpAddress                      | "192.0.2.7/24"         | 192.0.2.200 | true
            IpAddress                      | "192.0.2.0/25"         | 192.0.2.200 | false
            IpAddress                      | "::/0"                 | 192.0.2.1   | false
            IpAddress                      | "2001:db8::/32"        | 2001:db8::1 | true
            NotIpAddress                   | "192.0.2.1"            | 192.0.2.2   | true
            """)
    void operatorsMeanWhatTheyDoInS3(String operator, String values, String facts, boolean holds) {
        BucketPolicy policy = parse(POLICY.formatted("\"%s\":{\"aws:referer\":%s}".formatted(operator, values)));
        List<String> given = facts == null ? List.of() : List.of(facts.split(" "));
        assertThat(policy.evaluate(new AccessRequest(null, null, "GetObject", "b/k", _ -> given)))
                .isEqualTo(holds ? Verdict.ALLOW : Verdict.SILENT);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Allow         | allow                           | Effect must be
            s3:Get*       | s3:GetObjects                   | not an action
            :::b/*        | :::bb/*                         | nor anything in it
            :::b/*        | :::b/${aws:nickname}            | aws:nickname
            "Principal"   | "NotPrincipal"                  | only with Deny
            "*",          | {"AWS":"team-*"},               | a principal is
            "*",          | {"Service":"s3"},               | no element Service
            "Condition"   | "Conditions"                    | no element Conditions
            {%s}          | {"StringIs":{"s3:prefix":"a"}}  | operator StringIs
            {%s}          | {"Bool":{"aws:Secure":true}}    | key aws:Secure
            {%s}          | {"IpAddress":{"aws:SourceIp":"host"}} | not an address
            "Effect"      | "Effect":"Deny","Effect"        | Duplicate
            """)
    void aMistakeIsNamed(String right, String wrong, String complaint) {
        assertThatThrownBy(() -> parse(POLICY.replace(right, wrong).replace("%s", "")))
                .hasMessageContaining(complaint);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "IpAddress":{"aws:SourceIp":"10.0.0.0/8"}          | false
            "IpAddress":{"aws:SourceIp":["10.0.0.1","0.0.0.0/1"]} | true
            "NotIpAddress":{"aws:SourceIp":"10.0.0.0/8"}       | true
            "StringEquals":{"aws:username":"a"}                | false
            "StringEqualsIfExists":{"aws:username":"a"}        | true
            "StringLike":{"aws:username":"*"}                  | true
            "Null":{"aws:username":"false"}                    | true
            "StringEquals":{"aws:Referer":"a"}                 | true
            """)
    void onlyAConditionOnWhoOrWhereMakesAPolicyPrivate(String condition, boolean open) {
        assertThat(parse(POLICY.formatted(condition)).isPublic()).isEqualTo(open);
    }

    @Test
    void aUsersNameIsNoWildcardAndAFileMayBeSavedOnWindows() {
        BucketPolicy policy = parse("\uFEFF"
                + POLICY.formatted("").replace("b/*", "b/${aws:username}/*").replace(",", ",\r\n"));
        for (String folder : List.of("*", "other")) {
            assertThat(policy.evaluate(
                            new AccessRequest("*", "t", "GetObject", "b/" + folder + "/k", _ -> List.of("*"))))
                    .isEqualTo(folder.equals("*") ? Verdict.ALLOW : Verdict.SILENT);
        }
    }

    @Property(seed = "1", tries = 3000)
    void wildcardsAgreeWithARegularExpression(@ForAll long seed) {
        var random = new Random(seed);
        String pattern = letters(random, "ab*?");
        String text = letters(random, "ab*");
        assertThat(new Template(pattern, true, false).matches(text, false, _ -> List.of()))
                .as("%s on %s", pattern, text)
                .isEqualTo(text.matches(pattern.replace("*", ".*").replace('?', '.')));
    }

    @Property(seed = "2", tries = 3000)
    void aSpoiltPolicyIsJudgedOrIsTheClientsFault(@ForAll long seed) {
        var random = new Random(seed);
        String policy = Signing.spoil(POLICY.formatted("""
                "IpAddress":{"aws:SourceIp":"::1/64"},"DateLessThan":{"aws:CurrentTime":"2030-01-01"},\
                "NumericEquals":{"s3:max-keys":[1.5,2]},"StringLike":{"s3:prefix":"${aws:userid}?"}"""), random);
        String fact = Signing.spoil("2001:db8::1", random);
        Signing.assertNoFaultOfOurs(
                () -> parse(policy).evaluate(new AccessRequest("u", "t", "GetObject", "b/k", _ -> List.of(fact))));
    }

    private static String letters(Random random, String alphabet) {
        return random.ints(random.nextInt(8), 0, alphabet.length())
                .mapToObj(at -> alphabet.substring(at, at + 1))
                .collect(Collectors.joining());
    }

    private static BucketPolicy parse(String json) {
        return BucketPolicy.parse(json, "b", Set.of("GetObject", "PutObject"));
    }
}
