;;; The most active chunk arrives unasked, until a request interrupts that; clearing the result resumes it.
(clear-all)

(define-model dreamer
  (sgp :seed (11 0) :esc t :er t :ans 0.5 :rt 0.4 :lf 0.4 :declarative-stuffing 0.3)
  (chunk-type idea about)
  (add-dm (a about 1) (b about 2) (c about 3))
  (p notice =retrieval> about 1 ?retrieval> buffer unrequested ==> +retrieval> about 2 :rt-value -5)
  (p drop =retrieval> ?retrieval> buffer requested recently-retrieved t ==>))

(run 5)
(print-dm-finsts)
(buffer-status retrieval)
