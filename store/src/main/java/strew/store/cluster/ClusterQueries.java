package strew.store.cluster;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.store.StoreException;
import strew.store.catalog.Batch;
import strew.store.catalog.Catalog;
import strew.store.catalog.Key;
import strew.store.catalog.Records;
import strew.store.catalog.Row;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;
import strew.store.runtime.Host;

/// Lets a gateway ask something of all the others: it lists the question in its presence, and each writes an answer.
final class ClusterQueries {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterQueries.class);
    private static final Duration POLL = Duration.ofMillis(50);

    @SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
    @StoredRecord(version = 1)
    record Answer(byte[] value, @Nullable String problem) {}

    private record Question(long asker, long number) {}

    private final Host host;
    private final Catalog catalog;
    private final long id;
    private final AtomicLong numbers = new AtomicLong();
    private final Map<Long, String> open = new ConcurrentHashMap<>();
    private final Map<String, Function<String, byte[]>> answerers = new ConcurrentHashMap<>();
    private final Set<Question> taken = ConcurrentHashMap.newKeySet();

    ClusterQueries(Host host, Catalog catalog, long id) {
        this.host = host;
        this.catalog = catalog;
        this.id = id;
    }

    static Key answersTo(long asker) {
        return Table.GATEWAY.key().with("a").withLong(asker);
    }

    Map<Long, String> open() {
        return new TreeMap<>(open);
    }

    void answer(String topic, Function<String, byte[]> answerer) {
        answerers.put(topic, answerer);
    }

    /// A gateway that joins after the call began is not asked: all that it does comes later still.
    ///
    /// @param writePresence writes this gateway's presence
    List<byte[]> ask(String topic, Runnable writePresence, Duration limit, String what) {
        List<Presence> others =
                Presence.all(catalog).stream().filter(other -> other.id() != id).toList();
        if (others.isEmpty()) {
            return List.of();
        }
        long number = numbers.incrementAndGet();
        long began = host.nanoTime();
        open.put(number, topic);
        try {
            writePresence.run();
            List<byte[]> answers = new ArrayList<>();
            for (Presence other : others) {
                await(other, answersTo(id).withLong(number).withLong(other.id()), began, limit, what)
                        .ifPresent(answers::add);
            }
            return answers;
        } finally {
            open.remove(number);
        }
    }

    private Optional<byte[]> await(Presence other, Key row, long began, Duration limit, String what) {
        for (; !host.passed(began, limit); host.sleep(POLL)) {
            Answer answer = catalog.read(row, Answer.class);
            if (answer != null && answer.problem() != null) {
                throw new StoreException(
                        StoreException.Reason.UNAVAILABLE, "Gateway %s: %s".formatted(other.name(), answer.problem()));
            }
            if (answer != null) {
                return Optional.of(answer.value());
            }
            if (catalog.get(Presence.member(other.id())) == null) {
                return Optional.empty();
            }
        }
        throw new StoreException(StoreException.Reason.UNAVAILABLE, "Gave up waiting for " + what + ".");
    }

    /// Deletes the answers that this gateway no longer waits for.
    void tidy(Batch batch) {
        for (Row row : numbers.get() == 0 ? List.<Row>of() : catalog.rows(answersTo(id))) {
            if (!open.containsKey(row.key().after(answersTo(id)).getLong())) {
                batch.write(row.key(), null);
            }
        }
    }

    /// Begins to answer what is new among the others' questions.
    void notice(List<Presence> others) {
        Set<Question> asked = new HashSet<>();
        for (Presence other : others) {
            other.questions().forEach((number, topic) -> {
                var question = new Question(other.id(), number);
                int colon = topic.indexOf(':');
                Function<String, byte[]> answerer = answerers.get(colon < 0 ? topic : topic.substring(0, colon));
                asked.add(question);
                if (answerer != null && taken.add(question)) {
                    host.start("answer", () -> reply(question, () -> answerer.apply(topic.substring(colon + 1))));
                }
            });
        }
        taken.retainAll(asked);
    }

    private void reply(Question question, Supplier<byte[]> answerer) {
        Answer answer;
        try {
            answer = new Answer(answerer.get(), null);
        } catch (StoreException e) {
            answer = new Answer(new byte[0], e.getMessage());
        } catch (RuntimeException e) {
            LOG.error("Another gateway's question cannot be answered.", e);
            answer = new Answer(new byte[0], "It failed, and its log says why.");
        }
        try {
            catalog.apply(new Batch()
                    .expect(Presence.member(question.asker()), FencedCatalog.PRESENT)
                    .write(
                            answersTo(question.asker())
                                    .withLong(question.number())
                                    .withLong(id),
                            Records.encode(answer)));
        } catch (StoreException e) {
            LOG.debug("An answer is put off.", e);
            taken.remove(question);
        }
    }
}
