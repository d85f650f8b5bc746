package strew.gateway.s3;

import com.google.common.base.Ascii;
import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import javax.xml.stream.XMLStreamException;
import org.jspecify.annotations.Nullable;
import strew.gateway.s3.access.LockRules;
import strew.gateway.s3.checksum.Algorithm;
import strew.gateway.s3.checksum.Checksum;
import strew.gateway.s3.checksum.ChecksumPlan;
import strew.gateway.s3.checksum.ChecksumType;
import strew.gateway.s3.checksum.Digester;
import strew.gateway.s3.encryption.Encryption;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.protocol.Conditions;
import strew.gateway.s3.protocol.S3Limits;
import strew.gateway.s3.protocol.S3Request;
import strew.gateway.s3.xml.XmlReader;
import strew.store.Description;
import strew.store.ObjectInfo;
import strew.store.Part;
import strew.store.Upload;
import strew.store.Uploads;

/// What a request to complete an upload says of the object, and the check of that against the parts.
///
/// @param size the object's size, or -1 if the client does not say
/// @param encryption as in S3, a customer's key is needed only to check checksums. Without it, the object has none
record Completion(
        List<Listed> listed,
        long size,
        @Nullable Checksum checksum,
        @Nullable ChecksumType type,
        Encryption encryption,
        LockRules locks)
        implements Uploads.Assembler {
    /// A part as the client lists it.
    record Listed(int number, String etag, List<Checksum> checksums) {}

    private static final String CHECKSUM_ELEMENT = "Checksum";

    static Completion of(S3Request request, List<Listed> listed, Encryption encryption, LockRules locks) {
        String type = request.header(ChecksumType.HEADER);
        return new Completion(
                listed,
                request.lengthHeader("x-amz-mp-object-size"),
                Checksum.within(request.headers()),
                type == null ? null : ChecksumType.named(type),
                encryption,
                locks);
    }

    static List<Listed> readParts(XmlReader xml) throws XMLStreamException {
        var parts = new ArrayList<Listed>();
        while (xml.nextChild()) {
            if (!xml.name().equals("Part")) {
                throw xml.unexpected();
            }
            Listed part = readPart(xml);
            if (!parts.isEmpty() && part.number() <= parts.getLast().number()) {
                throw S3Error.INVALID_PART_ORDER.because("The parts must be listed in ascending order, each once.");
            }
            parts.add(part);
        }
        if (parts.isEmpty()) {
            throw S3Error.MALFORMED_XML.because("At least one Part must be listed.");
        }
        return parts;
    }

    private static Listed readPart(XmlReader xml) throws XMLStreamException {
        long number = -1;
        String etag = null;
        var checksums = new EnumMap<Algorithm, Checksum>(Algorithm.class);
        while (xml.nextChild()) {
            String field = xml.name();
            if (field.equals("PartNumber")) {
                number = S3Request.number(xml.text().trim());
            } else if (field.equals("ETag")) {
                etag = Conditions.unquote(xml.text());
            } else if (field.startsWith(CHECKSUM_ELEMENT)) {
                String value = xml.text().trim();
                if (!value.isEmpty()) {
                    Algorithm algorithm = Algorithm.named(field.substring(CHECKSUM_ELEMENT.length()));
                    checksums.put(algorithm, new Checksum(algorithm, value));
                }
            } else if (field.equals("Size") || field.equals("LastModified")) {
                xml.text(); // Some clients send back whatever ListParts gave them.
            } else {
                throw xml.unexpected();
            }
        }
        if (number < 0 || etag == null) {
            throw S3Error.MALFORMED_XML.because("Each Part needs a PartNumber and an ETag.");
        }
        if (number < 1 || number > S3Limits.PARTS) {
            throw S3Error.INVALID_PART.because("Parts are numbered from 1 to " + S3Limits.PARTS + ".");
        }
        return new Listed((int) number, etag, List.copyOf(checksums.values()));
    }

    @Override
    public Uploads.Assembly assemble(Upload upload, SortedMap<Integer, Part> present) {
        ChecksumPlan chosen = ChecksumPlan.within(upload.attributes());
        if (chosen != null && listed.getLast().number() != listed.size()) {
            throw S3Error.INVALID_PART_ORDER.because("With a checksum, parts must be numbered from 1 without gaps.");
        }
        boolean lacksKey = lacksKeyFor(upload.attributes());
        if (!lacksKey || chosen != null || checksum != null) {
            encryption.open(upload.attributes(), S3Error.INVALID_REQUEST);
        }
        List<Part> parts = listed.stream()
                .map(part -> find(part, present.get(part.number())))
                .toList();
        for (Part part : parts.subList(0, parts.size() - 1)) {
            if (part.size() < S3Limits.LEAST_PART_BYTES) {
                throw S3Error.ENTITY_TOO_SMALL.because(
                        "Part " + part.number() + " is under 5 MiB, and is not the last.");
            }
        }
        ChecksumPlan plan =
                chosen != null ? chosen : checksum != null ? ChecksumPlan.implied(checksum) : ChecksumPlan.DEFAULT;
        // A pushed part has no checksum, and then neither has the object, unless one is asked for.
        boolean unchecked = chosen == null
                && checksum == null
                && parts.stream().anyMatch(part -> Checksum.of(part, Algorithm.DEFAULT) == null);
        Checksum combined = lacksKey || unchecked ? null : plan.combine(parts);
        checkClaims(parts, combined);
        SortedMap<String, String> attributes =
                new TreeMap<>(Maps.filterKeys(upload.attributes(), Encryption.SEAL::equals));
        if (combined != null) {
            attributes.clear();
            combined.addTo(attributes);
            attributes = encryption.hide(attributes);
        }
        return new Uploads.Assembly(
                parts.stream().map(Part::number).toList(),
                NewObject.within(upload, locks).with(new Description(etag(parts), attributes)));
    }

    /// Checks a repeated completion: fails unless it describes the object that the upload has already become.
    void checkRepeats(ObjectInfo made) {
        List<Part> parts = made.parts();
        if (!listed.stream()
                .map(Listed::number)
                .toList()
                .equals(parts.stream().map(Part::number).toList())) {
            throw S3Error.NO_SUCH_UPLOAD.because("The upload has already been completed, with other parts.");
        }
        for (int i = 0; i < parts.size(); i++) {
            find(listed.get(i), parts.get(i));
        }
        checkClaims(parts, Checksum.within(shown(made.description()).attributes()));
    }

    /// The description, with its checksums if this request has the key to see them.
    Description shown(Description description) {
        return lacksKeyFor(description.attributes()) ? description : encryption.open(description);
    }

    private boolean lacksKeyFor(Map<String, String> attributes) {
        return Encryption.needsKey(attributes) && !encryption.hasKey();
    }

    private void checkClaims(List<Part> parts, @Nullable Checksum actual) {
        long total = parts.stream().mapToLong(Part::size).sum();
        if (size >= 0 && size != total) {
            throw S3Error.INVALID_REQUEST.because(
                    "x-amz-mp-object-size is " + size + ", but the parts hold " + total + ".");
        }
        if (actual == null) {
            return;
        }
        if (type != null && type != actual.type()) {
            throw S3Error.BAD_DIGEST.because("The upload's checksum type is " + actual.type() + ", not " + type + ".");
        }
        if (checksum != null && !actual.confirms(checksum)) {
            throw S3Error.BAD_DIGEST.because(
                    "The parts do not match " + checksum.algorithm().header() + ".");
        }
    }

    private Part find(Listed listed, @Nullable Part stored) {
        if (stored == null) {
            throw S3Error.INVALID_PART.because("Part " + listed.number() + " has not been uploaded.");
        }
        boolean lacksKey = lacksKeyFor(stored.description().attributes());
        Part part = lacksKey ? stored : encryption.open(stored);
        if (!Ascii.equalsIgnoreCase(part.description().etag(), listed.etag())
                || !(lacksKey
                        || listed.checksums().stream()
                                .allMatch(sum -> sum.equals(Checksum.of(part, sum.algorithm()))))) {
            throw S3Error.INVALID_PART.because("Part " + listed.number() + " has another ETag or checksum.");
        }
        return part;
    }

    private static String etag(List<Part> parts) {
        Digester md5 = Digester.of("MD5");
        for (Part part : parts) {
            byte[] digest = HexFormat.of().parseHex(part.description().etag());
            md5.update(digest, 0, digest.length);
        }
        return HexFormat.of().formatHex(md5.finish()) + "-" + parts.size();
    }
}
