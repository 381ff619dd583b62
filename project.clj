;; `sparse submit` has Leiningen build a jar. Ours stays all but empty, since Plystorm is compiled
;; and so is installed on Storm's hosts.
(defproject plystorm "0"
  :source-paths []
  :resource-paths ["topologies/sparse"]
  :target-path "_build")
