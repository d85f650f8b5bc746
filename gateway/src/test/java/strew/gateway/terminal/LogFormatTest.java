package strew.gateway.terminal;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import org.junit.jupiter.api.Test;

class LogFormatTest {
    @Test
    void aUsersTextCannotForgeALineOrSteerTheTerminal() {
        var event = new LogRecord(Level.WARNING, "Cannot read é{0}\r\nERROR \033[2J\u202E$1");
        event.setInstant(Instant.EPOCH);
        assertThat(new LogFormat().format(event))
                .isEqualTo("1970-01-01T00:00:00Z WARN  Cannot read é{0}\\u000d\\u000aERROR \\u001b[2J\\u202e$1\n");
    }

    @Test
    void norCanItThroughAnException() {
        var event = new LogRecord(Level.SEVERE, "Failed.");
        event.setThrown(new IllegalStateException("a\nb", new IllegalArgumentException("c\nd")));
        assertThat(new LogFormat().format(event).lines().skip(1))
                .contains("  caused by java.lang.IllegalArgumentException: c\\u000ad")
                .allMatch(line -> line.startsWith("  "));
    }
}
