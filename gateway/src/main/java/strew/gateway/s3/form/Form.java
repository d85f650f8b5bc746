package strew.gateway.s3.form;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import com.google.common.base.Utf8;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import strew.gateway.s3.error.S3Error;

/// A `multipart/form-data` body: the fields before its file, and then the file as a stream.
///
/// @param fields by name in lower case
public record Form(Map<String, String> fields, String fileName, InputStream file) {
    /// As in S3, for all that comes before the file's bytes.
    private static final int MAX_FIELD_BYTES = 20 * 1024;

    private static final Pattern CONTENT_TYPE = Pattern.compile(
            "(?i)multipart/form-data\\s*;(?:.*;)?\\s*boundary=(?:\"([ !#-~]{1,70})\"|([!#-:<-~]{1,70}))\\s*(;.*)?");
    private static final Pattern DISPOSITION = Pattern.compile("(?im)^content-disposition:([^\r\n]*)");
    private static final Pattern PARAMETER = Pattern.compile(";\\s*+([\\w*]++)=(?:\"([^\"]*+)\"|([^;\\s]*+))");
    private static final int MAX_CONTENT_TYPE = 256;

    /// Reads up to the file's first byte. Fields after the file are never read.
    public static Form read(@Nullable String contentType, InputStream body) throws IOException {
        Matcher type = CONTENT_TYPE.matcher(Ascii.truncate(Strings.nullToEmpty(contentType), MAX_CONTENT_TYPE, ""));
        if (!type.matches()) {
            throw S3Error.REQUEST_IS_NOT_MULTI_PART_CONTENT.because("A POST to a bucket must be multipart/form-data.");
        }
        var sections = new Sections(body, requireNonNullElse(type.group(1), type.group(2)));
        var fields = new HashMap<String, String>();
        upToLimit(sections); // What comes before the first boundary means nothing.
        while (sections.next()) {
            Map<String, String> disposition = disposition(sections);
            String name = Ascii.toLowerCase(disposition.getOrDefault("name", ""));
            if (name.equals("file")) {
                // Some browsers send a whole path.
                String path = disposition.getOrDefault("filename", "");
                return new Form(fields, path.substring(CharMatcher.anyOf("/\\").lastIndexIn(path) + 1), sections);
            }
            if (name.isEmpty() || fields.put(name, text(upToLimit(sections))) != null) {
                throw Sections.malformed("Each field needs a name of its own.");
            }
        }
        throw S3Error.INCORRECT_NUMBER_OF_FILES_IN_POST_REQUEST.because("The form has no field named file.");
    }

    private static Map<String, String> disposition(Sections section) throws IOException {
        var head = new ByteArrayOutputStream();
        for (int lastFour = 0; lastFour != 0x0d0a0d0a; ) {
            int next = section.read();
            if (next < 0) {
                throw Sections.malformed("A field's headers do not end.");
            }
            checkLimit(section);
            head.write(next);
            lastFour = lastFour << 8 | next;
        }
        Matcher line = DISPOSITION.matcher(text(head.toByteArray()));
        return PARAMETER
                .matcher(line.find() ? line.group(1) : "")
                .results()
                .collect(Collectors.toMap(
                        found -> Ascii.toLowerCase(found.group(1)),
                        found -> requireNonNullElse(found.group(2), found.group(3)),
                        (first, _) -> first));
    }

    private static byte[] upToLimit(Sections section) throws IOException {
        byte[] bytes = section.readNBytes(MAX_FIELD_BYTES + 1);
        checkLimit(section);
        return bytes;
    }

    private static void checkLimit(Sections section) {
        if (section.given() > MAX_FIELD_BYTES) {
            throw S3Error.MAX_POST_PRE_DATA_LENGTH_EXCEEDED_ERROR.because(
                    "The fields before the file may have at most " + MAX_FIELD_BYTES + " bytes.");
        }
    }

    private static String text(byte[] bytes) {
        if (!Utf8.isWellFormed(bytes)) {
            throw Sections.malformed("The fields must be UTF-8.");
        }
        return new String(bytes, UTF_8);
    }
}
