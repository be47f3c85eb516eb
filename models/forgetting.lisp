;;; A memory experiment to sweep and to fit. The model studies a word, waits, and is asked for it. The longer the
;;; wait, the weaker the memory: recall fails more often (:rt, :ans) and takes longer (:lf).
;;; Try `mindfield run forgetting --eval '(print (experiment 100))'`.
(clear-all)

(define-model forgetting
  (sgp :v nil :esc t :bll 0.5 :ol nil :rt -1.2 :ans 0.3 :lf 0.4)

  (chunk-type pair cue word)
  (chunk-type test cue state)
  (define-chunks (tree) (river) (asked) (recalling) (recalled) (forgot))
  (add-dm (studied isa pair cue tree word river))

  (p ask-memory
     =goal> isa test cue =cue state asked
   ==>
     =goal> state recalling
     +retrieval> isa pair cue =cue)

  (p answer
     =goal> isa test state recalling
     =retrieval> isa pair word =word
   ==>
     =goal> state recalled)

  (p give-up
     =goal> isa test state recalling
     ?retrieval> buffer failure
   ==>
     =goal> state forgot))

(defparameter *delays* '(1 2 4 8 16 32 64)
  "The seconds between study and test.")

(defun trial (delay)
  "Whether the word was recalled after DELAY seconds, and how long the answer took."
  (reset)
  (run-full-time delay)
  (goal-focus (cue tree state asked))
  (let ((seconds (run 1000)))
    (values (eq (buffer-slot-value 'goal 'state) 'recalled) seconds)))

(defun experiment (trials)
  "At each delay, the share of TRIALS words that were recalled and the mean time to answer or give up."
  (loop for delay in *delays*
        for results = (loop repeat trials collect (multiple-value-list (trial delay)))
        collect (/ (count-if #'first results) (float trials)) into accuracy
        collect (/ (reduce #'+ results :key #'second) trials) into latency
        finally (return (list :accuracy accuracy :latency latency))))
