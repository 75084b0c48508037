/** Holds what the reader has chosen, and keeps it in the URL's fragment. */

/** Browsers limit how often the address may change. */
export const SAVE_DELAY_MS = 150;

/** @template {Record<string, any>} S whose values are strings, flags and pairs of numbers */
export class Store {
    /** @type {((state: S) => void)[]} */
    #listeners = [];
    #saveTimer = 0;

    /**
     * @param {S} defaults
     * @param {Record<string, string[]>} choices the values that a field may take, where they are few
     */
    constructor(defaults, choices) {
        this.defaults = defaults;
        this.choices = choices;
        this.state = this.#parse();
        addEventListener('popstate', () => {
            clearTimeout(this.#saveTimer);
            this.#publish(this.#parse());
        });
    }

    /** A value that makes no sense for this profile gives way to the default. */
    #parse() {
        /** @type {Record<string, unknown>} */
        const state = { ...this.defaults };
        for (const [key, text] of new URLSearchParams(location.hash.slice(1))) {
            const fallback = Object.hasOwn(this.defaults, key) ? this.defaults[key] : undefined;
            if (Array.isArray(fallback)) {
                const pair = text.split('_').map(Number);
                if (pair.length === 2 && pair.every(Number.isFinite) && pair[0] < pair[1]) state[key] = pair;
            } else if (typeof fallback === 'boolean') {
                state[key] = text === '1';
            } else if (fallback !== undefined && (this.choices[key]?.includes(text) ?? true)) {
                state[key] = text;
            }
        }
        return /** @type {S} */ (state);
    }

    #address() {
        const changed = Object.entries(this.state).filter(
            ([key, value]) => String(value) !== String(this.defaults[key]),
        );
        return `#${new URLSearchParams(
            changed.map(([key, value]) => [
                key,
                Array.isArray(value) ? value.join('_') : String(typeof value === 'boolean' ? Number(value) : value),
            ]),
        )}`;
    }

    #save() {
        clearTimeout(this.#saveTimer);
        history.replaceState(null, '', this.#address());
    }

    /** @param {S} state */
    #publish(state) {
        this.state = state;
        for (const listener of this.#listeners) listener(state);
    }

    /** @param {(state: S) => void} listener called now, and after every change */
    subscribe(listener) {
        this.#listeners.push(listener);
        listener(this.state);
    }

    /** @param {Partial<S>} changes */
    set(changes) {
        this.#publish({ ...this.state, ...changes });
        clearTimeout(this.#saveTimer);
        this.#saveTimer = setTimeout(() => this.#save(), SAVE_DELAY_MS);
    }

    /**
     * A change that the browser's Back button undoes.
     * @param {Partial<S>} changes
     */
    go(changes) {
        this.#save();
        const before = this.#address();
        this.#publish({ ...this.state, ...changes });
        if (this.#address() !== before) history.pushState(null, '', this.#address());
    }
}
