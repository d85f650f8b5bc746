/** What an element may hold. A string always becomes text. */
type Content = Node | string | false | null | undefined | Content[];
type Tone = "good" | "warn" | "bad" | "info" | "plain";
