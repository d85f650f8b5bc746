package strew.cloud.s3;

import static java.net.HttpURLConnection.HTTP_BAD_METHOD;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import java.util.Set;
import java.util.function.Supplier;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.http.SdkHttpResponse;
import strew.cloud.remote.Headers;
import strew.cloud.remote.Problem;
import strew.cloud.remote.ProviderException;

/// What the error codes of S3 and its look-alikes mean.
final class S3Errors {
    private static final Set<String> UNSET = Set.of(
            "NoSuchLifecycleConfiguration", "ObjectLockConfigurationNotFoundError", "NoSuchObjectLockConfiguration");

    private S3Errors() {}

    static <T> T call(Supplier<T> request) throws ProviderException {
        try {
            return request.get();
        } catch (AwsServiceException e) {
            throw explain(e);
        }
    }

    static ProviderException explain(AwsServiceException failure) {
        AwsErrorDetails error = failure.awsErrorDetails();
        Headers headers = headersOf(error.sdkHttpResponse());
        String code = Strings.nullToEmpty(error.errorCode());
        Problem problem =
                code.isEmpty() ? null : meaning(failure.statusCode(), code, Strings.nullToEmpty(error.errorMessage()));
        if (failure.statusCode() == HTTP_BAD_METHOD && "true".equals(headers.get("x-amz-delete-marker"))) {
            problem = Problem.NO_BLOB;
        }
        String region = headers.get("x-amz-bucket-region");
        if (problem == Problem.WRONG_REGION && region != null) {
            return new ProviderException(problem, "it is in " + region);
        }
        return ProviderException.answered(failure.statusCode(), error.errorCode(), problem, headers);
    }

    /// Whether it only says that the setting which was asked for has no value.
    static boolean isUnset(AwsServiceException failure) {
        return UNSET.contains(Strings.nullToEmpty(failure.awsErrorDetails().errorCode()));
    }

    static Headers headersOf(SdkHttpResponse response) {
        return name -> response.firstMatchingHeader(name).orElse(null);
    }

    private static Problem meaning(int status, String code, String message) {
        return switch (code) {
            case "NoSuchKey", "NoSuchVersion" -> Problem.NO_BLOB;
            case "InvalidArgument" -> message.startsWith("Invalid version id") ? Problem.NO_BLOB : Problem.REJECTED;
            case "NoSuchBucket", "InvalidBucketName" -> Problem.NO_BUCKET;
            case "InvalidAccessKeyId" -> Problem.UNKNOWN_KEY;
            case "SignatureDoesNotMatch" -> Problem.WRONG_SECRET;
            case "ExpiredToken", "InvalidToken" -> Problem.BAD_CREDENTIALS;
            case "AccountProblem", "AllAccessDisabled", "NotSignedUp" -> Problem.ACCOUNT_DISABLED;
            case "PermanentRedirect", "IllegalLocationConstraintException", "InvalidRegion", "InvalidRegionName" ->
                Problem.WRONG_REGION;
            case "AuthorizationHeaderMalformed" ->
                message.contains("region") ? Problem.WRONG_REGION : Problem.BAD_CREDENTIALS;
            case "RequestTimeTooSkewed" -> Problem.WRONG_CLOCK;
            case "InvalidObjectState" -> Problem.ARCHIVED;
            case "XMinioStorageFull", "XMinioAdminBucketQuotaExceeded", "QuotaExceeded" -> Problem.NO_SPACE;
            case "ObjectLockedByBucketPolicy" -> Problem.LOCKED;
            case "AccessDenied", "InvalidRequest" -> meaningOfText(status, message);
            // Wasabi throttles with a 400, and so does Amazon's key service.
            case "SlowDown",
                    "SlowDownRead",
                    "SlowDownWrite",
                    "TooManyRequests",
                    "TooManyRequestsException",
                    "RequestRateLimitExceeded",
                    "RequestLimitExceeded",
                    "RequestThrottled",
                    "Throttling",
                    "ThrottlingException",
                    "KMS.ThrottlingException" -> Problem.THROTTLED;
            case "BadDigest", "ClientDisconnect", "IncompleteBody", "RequestTimeout", "XAmzContentSHA256Mismatch" ->
                Problem.DAMAGED;
            case "OperationAborted" -> Problem.SERVER_FAULT;
            // A 503 from a server that is not running, rather than busy.
            case "XMinioServerNotInitialized" -> Problem.SERVER_FAULT;
            default -> Problem.ofProvidersStatus(status);
        };
    }

    /// Amazon and MinIO have no code of their own for a locked object, or for a bucket without locks.
    private static Problem meaningOfText(int status, String message) {
        String text = Ascii.toLowerCase(message);
        if (text.contains("protected by object lock") || text.contains("worm protected")) {
            return Problem.LOCKED;
        }
        return text.startsWith("bucket is missing object") ? Problem.NO_LOCKS : Problem.ofProvidersStatus(status);
    }
}
