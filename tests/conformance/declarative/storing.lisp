;;; What merges and what does not, what a changed copy inherits, and the commands that store chunks.
(clear-all)

(defun show (value) (let ((*print-pretty* nil)) (format t "=> ~s~%" value)))

(define-model keeper
  (sgp :seed (5 0) :esc t :pas 0.3 :mas 3 :bll 0.5 :ol nil :rt -9 :lf 0.1 :ignore-buffers (goal) :trace-detail low)
  (chunk-type fact of is link)
  (add-dm (old of 1 is "x") (newer of 1 is "X") (whole of 2))
  (goal-focus (is 1))
  (p ask =goal> is 1 ==> =goal> is 2 +retrieval> of 1)
  (p again =goal> is 2 =retrieval> ==> =goal> is 3 +retrieval> of 1 :recently-retrieved nil)
  (p change =goal> is 3 =retrieval> ==> =goal> is 4 =retrieval> of 7 -retrieval> +imaginal> of 2.0)
  (p store =goal> is 4 =imaginal> ==> =goal> is 5 +retrieval> :recently-retrieved t)
  (p stop =goal> is 5 =retrieval> ==> -goal>))

(run 5)
(show (no-output (sdp :reference-list :permanent-noise)))
(show (merge-dm (outer link inner) (other link whole) (inner of 2) (lone of 9)))
(show (no-output (sdp (outer inner) :name :reference-list :sjis)))
(define-chunks (extra of 9) (spare of 10))
(show (merge-dm-chunks extra whole))
(show (add-dm-chunks spare lone))
(dm extra spare)
(sdm - of 2 - of 7 - of nil)
(show (clear-dm))
(show (list (dm) (add-dm-chunks spare) (merge-dm (fresh of 9)) (no-output (dm))))
(show (no-output (sgp :seed)))
