import { sinkCheck } from "./sink.js";

export const deserialisation = sinkCheck({
  id: "SEC-12",
  title: "Unsafe deserialisation",
  summary: "Data is decoded in a format that can build any object, and so run code",
  patterns: {
    js: [/\b(?<!function )unserialize\(/],
    python: [
      /\b(?:c?[pP]ickle|dill|marshal|joblib)\.loads?\(|\bjsonpickle\.decode\(/,
      /\byaml\.(?:unsafe_load|load(?:_all)?)\((?![^\n]{0,200}(?:Safe|Base)Loader)/,
      /\b(?:weights_only ?= ?False|allow_pickle ?= ?True)\b/,
    ],
    java: [/\bnew (?:ObjectInputStream|XMLDecoder)\(|\.(?:enableDefaultTyping|fromXML)\(/],
    php: [/(?<![\w>:$]|function )unserialize\((?![^;]{0,200}allowed_classes)/],
    ruby: [/\b(?:Marshal\.load|YAML\.unsafe_load)\b/],
    braces: [/\bnew BinaryFormatter\(|\bTypeNameHandling\.(?:All|Auto|Objects)\b/],
  },
});
