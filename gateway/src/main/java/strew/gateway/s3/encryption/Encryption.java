package strew.gateway.s3.encryption;

import static java.util.Objects.requireNonNull;

import io.netty.handler.codec.http.HttpHeaders;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.error.S3Exception;
import strew.gateway.s3.protocol.S3Request;
import strew.store.Description;
import strew.store.ObjectInfo;
import strew.store.OpenObject;
import strew.store.Part;
import strew.store.Upload;

/// What a request asks of encryption, for an object that it writes or one that it reads.
///
/// Under a customer's key, the store is given only ciphertext, and nothing else that depends on the plain bytes.
public final class Encryption {
    /// The attribute that marks an object, a part or an upload as being under a customer's key.
    public static final String SEAL = "customer-seal";

    private static final String HEADER = "x-amz-server-side-encryption";
    private static final String AES256 = "AES256";

    /// Encrypts one object or part, and then describes it.
    public interface Writing {
        InputStream encrypt(InputStream plain);

        /// Puts its checksums among its attributes, hidden if need be.
        Description describe(String md5, SortedMap<String, String> checksums);
    }

    private final @Nullable CustomerKey key;

    private Encryption(@Nullable CustomerKey key) {
        this.key = key;
    }

    /// What a write asks for.
    ///
    /// @param confidential whether nobody on the network could have seen a key
    public static Encryption forWriting(S3Request request, boolean confidential) {
        String kind = request.header(HEADER);
        boolean customer = request.headers().keySet().stream().anyMatch(name -> name.startsWith(HEADER + "-customer-"));
        boolean kms = kind != null && kind.startsWith("aws:kms");
        if (kind != null && (customer || !(kms || kind.equals(AES256)))) {
            throw S3Error.INVALID_ARGUMENT.because(HEADER + " must be AES256, and does not go with a customer's key.");
        }
        if (kms) {
            throw noKms();
        }
        if (request.header(HEADER + "-aws-kms-key-id") != null || request.header(HEADER + "-context") != null) {
            throw S3Error.INVALID_ARGUMENT.because("A KMS key or context goes only with " + HEADER + ": aws:kms.");
        }
        return new Encryption(CustomerKey.of(request, HEADER, confidential));
    }

    public static Encryption forReading(S3Request request, boolean confidential) {
        if (request.header(HEADER) != null) {
            throw S3Error.INVALID_ARGUMENT.because(HEADER + " goes only with a write.");
        }
        return new Encryption(CustomerKey.of(request, HEADER, confidential));
    }

    public static Encryption ofCopySource(S3Request request, boolean confidential) {
        return new Encryption(CustomerKey.of(request, "x-amz-copy-source-server-side-encryption", confidential));
    }

    public static S3Exception noKms() {
        return S3Error.NOT_IMPLEMENTED.because("SSE-KMS is not supported. Every object is encrypted without it.");
    }

    public static boolean needsKey(Map<String, String> attributes) {
        return attributes.containsKey(SEAL);
    }

    public boolean hasKey() {
        return key != null;
    }

    /// Whether the request has a key exactly when the attributes need one.
    public boolean fits(Map<String, String> attributes) {
        return needsKey(attributes) == hasKey();
    }

    /// Gives the attributes with the checksums that were hidden in them, or fails unless this is the key that they
    /// need.
    public SortedMap<String, String> open(SortedMap<String, String> attributes, S3Error wrongKey) {
        if (!fits(attributes)) {
            throw S3Error.INVALID_REQUEST.because(
                    hasKey()
                            ? "The object is not encrypted with a customer's key, so the request must not give one."
                            : "The object is encrypted with a customer's key, which the request must give.");
        }
        if (key == null) {
            return attributes;
        }
        var opened = new TreeMap<>(attributes);
        opened.putAll(key.open(requireNonNull(attributes.get(SEAL)), wrongKey));
        return opened;
    }

    public Description open(Description description) {
        return description.withAttributes(open(description.attributes(), S3Error.ACCESS_DENIED));
    }

    public Part open(Part part) {
        return new Part(part.number(), part.size(), part.modified(), open(part.description()));
    }

    /// The attributes that store these checksums, encrypted if there is a customer's key.
    public SortedMap<String, String> hide(SortedMap<String, String> checksums) {
        return key == null ? checksums : new TreeMap<>(Map.of(SEAL, key.fresh().seal(checksums)));
    }

    public Writing begin() {
        CustomerKey.Derived derived = key == null ? null : key.fresh();
        return begin(derived, derived);
    }

    /// A part that is sent twice gets the same ETag, since either attempt may be the one that is kept.
    public Writing beginPart(Upload upload) {
        return key == null
                ? begin()
                : begin(
                        key.fresh(),
                        key.derivedFor(requireNonNull(upload.attributes().get(SEAL))));
    }

    private static Writing begin(CustomerKey.@Nullable Derived derived, CustomerKey.@Nullable Derived forEtag) {
        return new Writing() {
            @Override
            public InputStream encrypt(InputStream plain) {
                return derived == null
                        ? plain
                        : new KeystreamInput(
                                plain, List.of(new KeystreamInput.Stretch(Long.MAX_VALUE, () -> derived)), 0);
            }

            @Override
            public Description describe(String md5, SortedMap<String, String> checksums) {
                return derived == null || forEtag == null
                        ? new Description(md5, checksums)
                        : new Description(forEtag.etag(md5), new TreeMap<>(Map.of(SEAL, derived.seal(checksums))));
            }
        };
    }

    /// Streams a range of the plain bytes. The caller has opened the object's description.
    public InputStream read(OpenObject object, long offset, long length) {
        if (key == null) {
            return object.read(offset, length);
        }
        ObjectInfo info = object.info();
        List<KeystreamInput.Stretch> stretches = info.parts().isEmpty()
                ? List.of(stretch(key, info.size(), info.description()))
                : info.parts().stream()
                        .map(part -> stretch(key, part.size(), part.description()))
                        .toList();
        return new KeystreamInput(object.read(offset, length), stretches, offset);
    }

    private static KeystreamInput.Stretch stretch(CustomerKey key, long size, Description description) {
        return new KeystreamInput.Stretch(
                size,
                () -> key.derivedFor(requireNonNull(description.attributes().get(SEAL))));
    }

    /// Says on a response how the object is encrypted.
    public void send(HttpHeaders response) {
        if (key == null) {
            response.set(HEADER, AES256);
        } else {
            response.set(HEADER + "-customer-algorithm", AES256).set(HEADER + "-customer-key-MD5", key.md5());
        }
    }
}
