;;; A scheduled request shows in its own words, and the queue stars the events that the trace will show.
(clear-all)
(define-model m
  (sgp :seed (1 0))
  (chunk-type fact key)
  (add-dm (one key 1)))
(run 0.05)
(schedule-module-request 'retrieval (define-chunk-spec key 1) 0.1 :details "asking in words")
(schedule-module-request 'retrieval (define-chunk-spec key 1) 0.2)
(schedule-event-relative 0.3 'list :output nil)
(mp-show-queue t)
(princ (mp-queue-text t))
(run 1)
