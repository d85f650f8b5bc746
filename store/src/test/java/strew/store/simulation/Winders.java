package strew.store.simulation;

import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import strew.keyservice.regression.Winder;

/// The RSA keys that every seed's stores are given in turn, since finding one costs more than a whole seed.
final class Winders {
    private static final Map<Integer, Winder> FOUND = new ConcurrentHashMap<>();

    private int given;

    /// One that this world has not had yet, and the same in every run.
    Winder next() {
        return FOUND.computeIfAbsent(given++, number -> Winder.generate(new SplittableRandom(number)));
    }
}
