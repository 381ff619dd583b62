;; `sparse submit` has Leiningen build the topology's jar. The bolts do not run from it: they are
;; compiled, so Plystorm is installed on Storm's hosts.
(defproject plystorm "0"
  :source-paths []
  :resource-paths ["_resources"]
  :jar-exclusions [#"\.so$" #"__pycache__"]
  :target-path "_build")
